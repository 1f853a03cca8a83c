// A call tree as a picture: its boxes, colours and figures. frames.c keeps the same rules.
import { Boxes, COLOUR_FAILED, NO_BOX } from '../page/boxes.js';
import { startViewer } from '../page/input.js';
import { DOT, formatCounted, formatShare } from '../page/numbers.js';
import { reverseTree } from './reverse.js';
import { NODE_FAILED, NODE_LOWER_BOUND, readTree } from './tree.js';
import { Unit } from './weights.js';

const COLOUR_ROOT = 0xd5d0c8;
const COLOUR_VANISHED = 0xb4dccb;
const COLOUR_NEUTRAL = 0xe6e3de;

/**
 * As picture_change_colour() does it.
 * @param {number} share of the largest
 * @param {boolean} isRed
 */
function changeColour(share, isRed) {
    const steps = Math.min(Math.ceil(Math.sqrt(Math.round(share * 1000) * 10)), 100);
    const full = isRed ? 0xf56b5e : 0x5c9ff0;

    return [0, 8, 16].reduce((colour, shift) => colour |
        ((COLOUR_NEUTRAL >> shift & 0xff) * (100 - steps) +
            (full >> shift & 0xff) * steps) / 100 << shift, 0);
}

/**
 * The page's next tree as it is shown, with its totals by node. `vanished` is the former weight of
 * the stacks that have none now.
 * @param {import('../page/data.js').PageData} data
 */
function readShownTree(data) {
    const isDifferential = data.setting('differential') === 1;
    const given = readTree(data, isDifferential || 'counted' in data.settings);
    const levels = data.setting('reversedLevels');
    const { tree, ends } = levels > 0 ? reverseTree(given, levels) :
        { tree: given, ends: undefined };
    const vanished = new Float64Array(tree.length);

    if (isDifferential) {
        given.addUp(given.self).forEach((total, node) => {
            if (total === 0 && node > 0)
                vanished[ends?.[node] ?? node] += given.count[node];
        });
    }
    return {
        tree,
        total: tree.addUp(tree.self),
        countTotal: tree.addUp(tree.count),
        vanished: isDifferential ? tree.addUp(vanished) : vanished,
    };
}

/** @param {number} marks */
function boundPrefix(marks) {
    return marks & NODE_LOWER_BOUND ? 'at least ' : '';
}

class FlameGraph {
    /** @param {import('../page/data.js').PageData} data */
    constructor(data) {
        const all = readShownTree(data);
        const beside = data.setting('beside') === 1 ? readShownTree(data) : undefined;
        const { tree, vanished } = all;

        this.data = data;
        this.all = all;
        this.beside = beside;
        this.unit = new Unit(data);
        this.isDifferential = data.setting('differential') === 1;
        // Of the first tree, which is the only one of a differential graph.
        this.total = all.total;
        this.countTotal = all.countTotal;
        this.whole = data.setting('whole');

        this.names = [...data.names, 'all', 'vanished', 'beside'];
        this.searchedNames = data.names.length;
        this.nameType = data.settings.nameType ?? '';
        this.extent = this.whole + vanished[0] + (beside?.total[0] ?? 0);
        this.growsUp = data.setting('inverted') === 0;
        this.isInTimeOrder = false;
        this.rows = 1;
        this.boxes = new Boxes(tree.length * (vanished[0] > 0 ? 2 : 1) + (beside?.tree.length ?? 0));
        /** Of each box. */
        this.node = new Int32Array(this.boxes.name.length);
        if (this.total[0] > 0)
            this.addRoot(this.searchedNames, 0, all, all.total);
        this.firstBeside = this.boxes.count;
        if (beside)
            this.addRoot(this.searchedNames + 2, this.whole, beside, beside.total);
        this.firstVanished = this.boxes.count;
        if (vanished[0] > 0)
            this.addRoot(this.searchedNames + 1, this.whole, all, vanished);
        this.boxes.finish();
    }

    /**
     * A frame without weight has a box too, unless it is under the other root.
     * @param {number} name @param {number} start
     * @param {ReturnType<typeof readShownTree>} shown @param {Float64Array} widths by node
     */
    addRoot(name, start, shown, widths) {
        const { tree, total, vanished } = shown;
        const { boxes } = this;
        const boxOf = new Int32Array(tree.length).fill(NO_BOX);
        const nextStart = new Float64Array(tree.length);

        boxOf[0] = boxes.add(name, NO_BOX, 0, start, widths[0]);
        nextStart[0] = start;
        for (let node = 1; node < tree.length; node++) {
            const parent = tree.parent[node];

            if (boxOf[parent] === NO_BOX || (!widths[node] && (widths !== total || vanished[node])))
                continue;

            const row = boxes.row[boxOf[parent]] + 1;

            nextStart[node] = nextStart[parent];
            nextStart[parent] += widths[node];
            boxOf[node] =
                boxes.add(tree.name[node], boxOf[parent], row, nextStart[node], widths[node]);
            this.node[boxOf[node]] = node;
            this.rows = Math.max(this.rows, row + 1);
        }
    }

    /** @param {number} box */
    isBeside(box) {
        return box >= this.firstBeside && box < this.firstVanished;
    }

    /** The tree that has the box's node. @param {number} box */
    shownTree(box) {
        return this.beside && this.isBeside(box) ? this.beside : this.all;
    }

    /** @param {number} box */
    marks(box) {
        return this.shownTree(box).tree.marks[this.node[box]];
    }

    /** Whether the box is drawn only as a caller of vanished call paths. @param {number} box */
    remains(box) {
        return box > this.firstVanished && this.total[this.node[box]] > 0;
    }

    /** @param {number} box */
    label(box) {
        return this.names[this.boxes.name[box]];
    }

    contents() {
        return 'frames';
    }

    /** @param {number} box */
    keepsColour(box) {
        return this.isDifferential || (this.marks(box) & NODE_FAILED) !== 0;
    }

    /** @param {number} box */
    colour(box) {
        const node = this.node[box];

        if (box >= this.firstVanished)
            return this.remains(box) ? COLOUR_ROOT : COLOUR_VANISHED;
        if (this.marks(box) & NODE_FAILED && node > 0)
            return COLOUR_FAILED;
        if (!this.isDifferential)
            return node === 0 ? COLOUR_ROOT : this.data.colour(this.boxes.name[box]);

        const change = this.total[node] - this.countTotal[node];

        return changeColour(Math.abs(change) / Math.max(this.data.setting('largestChange'), 1),
            change > 0 !== (this.data.setting('negated') === 1));
    }

    /** @param {number} box */
    note(box) {
        const size = this.boxes.size[box];
        const old = this.countTotal[this.node[box]];

        if (box >= this.firstVanished)
            return this.remains(box) ? '' : this.unit.formatChange(size, 0);
        if (!this.isDifferential)
            return boundPrefix(this.marks(box)) + this.unit.format(size);
        return size === old ? '' : this.unit.formatChange(old, size);
    }

    /** @param {number} old @param {number} now */
    comparison(old, now) {
        return `was ${this.unit.format(old)}, change ${this.unit.formatChange(old, now)}`;
    }

    /** @param {number} box */
    figures(box) {
        const size = this.boxes.size[box];
        const mark = this.data.mark(this.boxes.name[box]);
        const figures = box < this.firstVanished ? this.presentFigures(box) : [
            `in call paths that vanished: ${this.unit.format(size)}`,
            `${formatShare(size, this.countTotal[0])} of the old total` +
                (this.remains(box) ? '; this frame remains' : ''),
        ];

        return [...figures, mark].filter(Boolean).join(', ');
    }

    /** @param {number} box */
    presentFigures(box) {
        const { unit, isDifferential } = this;
        const { tree, total, countTotal } = this.shownTree(box);
        const node = this.node[box];
        const atLeast = boundPrefix(tree.marks[node]);
        const { counted } = this.data.settings;
        const hasSelf = node > 0 && this.data.setting('reversedLevels') === 0;
        const count = hasSelf && counted === 'calls' ? tree.count[node] : countTotal[node];

        return [
            atLeast + unit.format(total[node]),
            formatShare(total[node], this.whole),
            isDifferential && this.comparison(countTotal[node], total[node]),
            hasSelf && `self ${atLeast}${unit.format(tree.self[node])}`,
            hasSelf && isDifferential &&
                `self change ${unit.formatChange(tree.count[node], tree.self[node])}`,
            counted && (hasSelf || node === 0) && formatCounted(count, counted),
            this.isBeside(box) && 'beside the main call',
            tree.marks[node] & NODE_FAILED && 'failed',
        ];
    }

    /** The weight and share of boxes, none of which is inside another. @param {number[]} boxes */
    sum(boxes) {
        const weight = boxes.reduce((sum, box) => sum + this.boxes.size[box], 0);
        const marks = boxes.reduce((all, box) => all | this.marks(box), 0);

        return `${boundPrefix(marks)}${this.unit.format(weight)}, ${formatShare(weight, this.whole)}`;
    }

    /** A match inside another adds nothing. @param {number[]} matches @param {number} zoomed */
    summarise(matches, zoomed) {
        const { boxes, unit } = this;
        const outermost = boxes.outermost(matches);
        const within = outermost.filter((box) => box < this.firstBeside);
        const beside = outermost.filter((box) => this.isBeside(box));
        let [now, old, vanished, inView] = [0, 0, 0, 0];

        for (const box of outermost) {
            if (box < this.firstBeside) {
                now += boxes.size[box];
                old += this.countTotal[this.node[box]];
            } else if (box >= this.firstVanished) {
                vanished += boxes.size[box];
                // The old total of a frame that remains has been counted under the other root.
                old += this.remains(box) ? 0 : this.countTotal[this.node[box]];
            }
            if (zoomed !== NO_BOX && (boxes.holds(zoomed, box) || boxes.holds(box, zoomed)))
                inView += Math.min(boxes.size[box], boxes.size[zoomed]);
        }
        return matches.length === 0 ? '' : ': ' + [
            (within.length > 0 || beside.length === 0) && this.sum(within),
            beside.length > 0 && `beside the main call ${this.sum(beside)}`,
            this.isDifferential && this.comparison(old, now),
            vanished > 0 && `vanished ${unit.format(vanished)}, ` +
                `${formatShare(vanished, this.countTotal[0])} of the old total`,
            zoomed !== NO_BOX && `${formatShare(inView, boxes.size[zoomed])} of this view`,
        ].filter(Boolean).join(DOT);
    }
}

startViewer((data) => new FlameGraph(data));
