// Lanes as a picture: their boxes, colours and figures. Their form in the page is in data.c.
import { Boxes, COLOUR_FAILED, HATCHED, NO_BOX } from '../page/boxes.js';
import { add } from '../page/dom.js';
import { startViewer } from '../page/input.js';
import { DOT, formatCount, formatCounted, formatDuration } from '../page/numbers.js';
import { drawAxis, formatTime } from './axis.js';

const LANE_MILESTONES = 0;
const LANE_LOG = 1;
const LANE_CPU = 3;
/** What each kind of lane has. */
const CONTENTS = ['milestones', 'lines', 'gaps', 'runs', 'calls'];
const BOX_UNKNOWN = 1;
const BOX_START_MADE_UP = 2;
const BOX_END_MADE_UP = 4;
const BOX_LOWER_BOUND = 8;
const BOX_REPEATED = 16;
const BOX_FAILED = 32;
const HAS_COUNT = 64;
const HAS_INNER = 128;
const COLOUR_MERGED = 0xb9b4ad;
const COLOUR_MILESTONE = 0x3f86e0;

class Timeline {
    /** @param {import('../page/data.js').PageData} data */
    constructor(data) {
        const laneCount = data.next();
        const capacity = data.next();

        this.data = data;
        this.origin = data.setting('origin');
        this.names = [...data.names, ''];
        this.searchedNames = data.names.length;
        this.nameType = '';
        this.extent = data.setting('extent');
        this.rows = data.setting('rows');
        this.growsUp = false;
        this.isInTimeOrder = true;
        this.boxes = new Boxes(capacity);
        this.titles = /** @type {{text: string, row: number}[]} */ ([]);
        this.hasMerged = false;
        // By box, as in struct lane_box; `kind` is its lane's.
        this.name = new Int32Array(capacity);
        this.kind = new Uint8Array(capacity);
        this.flags = new Uint8Array(capacity);
        this.count = new Float64Array(capacity);
        this.busy = new Float64Array(capacity);
        this.inner = new Float64Array(capacity);
        this.tid = new Float64Array(capacity);
        for (let lane = 0; lane < laneCount; lane++)
            this.readLane();
        this.boxes.finish();
    }

    readLane() {
        const { data } = this;
        const [kind, title, firstRow, length] =
            [data.next(), data.next(), data.next(), data.next()];
        const path = /** @type {number[]} */ ([]);

        if (title > 0)
            this.titles.push({ text: this.names[title - 1], row: firstRow - 1 });
        for (let i = 0, start = 0; i < length; i++) {
            const name = (data.next() || data.names.length + 1) - 1;
            const depth = data.next();
            const flags = data.next();
            const parent = kind === LANE_MILESTONES ? NO_BOX : path[depth - 1] ?? NO_BOX;

            start += data.next();

            // A repeated box has a name that no search looks at, so that it counts once.
            const ownName = flags & BOX_REPEATED ? this.names.push(this.names[name]) - 1 : name;
            const box = this.boxes.add(ownName, parent, firstRow + depth, start, data.next());

            path[depth] = box;
            this.name[box] = name;
            this.kind[box] = kind;
            this.flags[box] = flags;
            this.count[box] = flags & HAS_COUNT ? data.next() : 1;
            this.busy[box] = flags & HAS_COUNT ? data.next() :
                flags & BOX_UNKNOWN ? 0 : this.boxes.size[box];
            this.inner[box] = flags & HAS_INNER ? data.next() : 0;
            this.tid[box] = kind === LANE_CPU ? data.next() - 1 : -1;
            this.hasMerged ||= (flags & (HAS_COUNT | HAS_INNER)) !== 0;
        }
    }

    /** @param {number} box */
    isNamed(box) {
        return this.name[box] < this.searchedNames;
    }

    /** @param {number} box */
    isInstant(box) {
        return this.kind[box] <= LANE_LOG;
    }

    /** @param {number} box */
    isRemark(box) {
        return this.kind[box] === LANE_LOG;
    }

    /** @param {number} box */
    colour(box) {
        if (this.flags[box] & BOX_UNKNOWN)
            return HATCHED;
        if (this.flags[box] & BOX_FAILED)
            return COLOUR_FAILED;
        if (this.kind[box] === LANE_MILESTONES)
            return COLOUR_MILESTONE;
        return this.isNamed(box) && !this.isRemark(box) ?
            this.data.colour(this.name[box]) : COLOUR_MERGED;
    }

    /** @param {number} box */
    label(box) {
        const count = this.count[box];

        if (this.isNamed(box))
            return this.names[this.name[box]] + (count > 1 ? ` \u00d7${formatCount(count)}` : '');
        if (this.flags[box] & BOX_UNKNOWN)
            return 'unknown';
        return count > 1 ? formatCounted(count, CONTENTS[this.kind[box]]) : 'unnamed';
    }

    /** @param {number} box */
    note(box) {
        if (this.isNamed(box) && this.flags[box] & BOX_UNKNOWN)
            return 'unknown';
        if (this.isInstant(box))
            return this.isRemark(box) ? '' : formatDuration(this.origin + this.boxes.start[box]);
        return (this.flags[box] & BOX_FAILED ? 'failed, ' : '') +
            (this.flags[box] & BOX_LOWER_BOUND ? 'at least ' : '') +
            formatDuration(this.boxes.size[box]);
    }

    /** @param {number} box */
    figures(box) {
        const { boxes, busy, inner, tid } = this;
        const flags = this.flags[box];
        const start = this.origin + boxes.start[box];
        const children = boxes.children(box);
        const self = children.reduce((rest, child) =>
            rest - (this.count[child] > 1 ? busy[child] : boxes.size[child]), boxes.size[box]);
        const isPrecise = boxes.size[box] > 0 && boxes.size[box] < start / 1000;

        return [
            !this.isInstant(box) && this.note(box),
            `at ${isPrecise ? formatTime(start, boxes.size[box], start) : formatDuration(start)}`,
            children.length > 0 &&
                `self ${flags & BOX_LOWER_BOUND ? 'at least ' : ''}${formatDuration(self)}`,
            tid[box] >= 0 && `tid ${tid[box]}`,
            flags & HAS_COUNT && `merged, busy for ${formatDuration(busy[box])}`,
            inner[box] > 0 && `${formatCounted(inner[box], 'calls')} inside not drawn`,
            flags & BOX_START_MADE_UP && 'its start was not recorded',
            flags & BOX_END_MADE_UP && 'its end was not recorded',
        ].filter(Boolean).join(', ');
    }

    /** A match inside another adds nothing. @param {number[]} matches */
    summarise(matches) {
        const outermost = this.boxes.outermost(matches);
        const time = outermost.reduce((sum, box) => sum + this.busy[box], 0);
        const isBound = this.hasMerged ||
            outermost.some((box) => this.flags[box] & (BOX_LOWER_BOUND | BOX_UNKNOWN));

        return (time > 0 ? `: ${isBound ? 'at least ' : ''}${formatDuration(time)}` : '') +
            (this.hasMerged ? `${DOT}not all that is merged can be searched` : '');
    }

    /** @param {import('../page/page.js').Page} page @param {ParentNode} layer */
    drawBackground(page, layer) {
        const { start, row } = this.boxes;
        let d = '';

        drawAxis(page, layer, this.origin);
        for (let box = 0, last = -1; this.kind[box] === LANE_MILESTONES; box++) {
            const x = Math.floor(page.x(start[box]));

            if (x !== last && start[box] >= page.from && start[box] <= page.to)
                d += `M${last = x}.5 ${page.y(row[box])}V${page.bottom}`;
        }
        add(layer, 'path', { class: 'milestone', d });
        for (const title of this.titles) {
            add(layer, 'path', { class: 'grid', d: `M0 ${page.y(title.row)}.5H${page.width}` });
            add(layer, 'text', { class: 'quiet lane', x: page.margin, y: page.baseline(title.row) },
                title.text);
        }
    }
}

startViewer((data) => new Timeline(data));
