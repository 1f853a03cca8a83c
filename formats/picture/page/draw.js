// Draws the boxes that are in view. A wide box is an element, and narrow ones share a few paths,
// so the cost of a drawing depends on the window's size and not on the picture's.
import { HATCHED, NO_BOX } from './boxes.js';
import { add, byId, set } from './dom.js';
import { formatCounted } from './numbers.js';

const PADDING = 4;
const NOTE_GAP = 16;
const NARROW = 4;
const THINNEST = 0.25;
const MATCH_WIDTH = 2;
const NARROW_HATCHED = 0x8d8880;
const REACH = 3;
/** The room that a remark needs, in units of the font's size. */
const REMARK_ROOM = 8;

/**
 * A narrow box may stand for `count` boxes of its row, from `first` to `last`, which share a pixel.
 * @typedef {{box: number, left: number, right: number, count: number, first: number, last: number}} Placed
 */

/** @param {number} colour */
function fillOf(colour) {
    return colour === HATCHED ? 'url(#hatched)' : `#${colour.toString(16).padStart(6, '0')}`;
}

/** @param {number} x @param {number} y @param {number} width @param {number} height */
function pathOf(x, y, width, height) {
    const size = Math.round(width * 10) / 10;

    return `M${Math.round(x * 10) / 10} ${y}h${size}v${height}h${-size}z`;
}

export class Drawing {
    /** @param {import('./page.js').Page} page @param {number} zoomed @param {number[]} matches */
    constructor(page, zoomed, matches) {
        const { top, bottom } = page.viewport;
        const spare = Math.max(bottom - top, 0) / 2;
        const ends = [page.rowAt(top - spare), page.rowAt(bottom + spare)];

        this.page = page;
        this.picture = page.picture;
        this.zoomed = zoomed;
        this.top = top - spare;
        this.bottom = bottom + spare;
        this.firstRow = Math.max(Math.min(...ends), 0);
        this.lastRow = Math.max(...ends);
        /** What is drawn in each row from the first, from left to right. */
        this.placed = Array.from({ length: Math.max(this.lastRow - this.firstRow + 1, 0) },
            () => /** @type {Placed[]} */ ([]));
        /** Narrow matches, in the same way. */
        this.marked = this.placed.map(() => /** @type {Placed[]} */ ([]));
        /** Labels that stand beside their boxes. */
        this.beside = this.placed.map(() => /** @type {Placed[]} */ ([]));
        /** The matches that are not narrow. */
        this.wideMatches = /** @type {Set<number>} */ (new Set());
        this.layer = document.createDocumentFragment();

        this.placeBoxes();
        this.placeMatches(matches);
        this.picture.drawBackground?.(this);
        this.drawBoxes();
        this.drawMatches();
        this.cause = add(this.layer, 'path', { id: 'cause' });
        this.hovered = add(this.layer, 'path', { id: 'hovered' });
        this.selected = add(this.layer, 'path', { id: 'selected' });
        byId('frames').replaceChildren(this.layer);
    }

    /** Whether the drawing still covers all the visible rows. */
    get coversViewport() {
        return this.top <= this.page.viewport.top && this.page.viewport.bottom <= this.bottom;
    }

    /** Along the axis. @param {number} box */
    isInView(box) {
        const { boxes, isInTimeOrder } = this.picture;

        if (boxes.size[box] === 0 && this.zoomed !== NO_BOX && !isInTimeOrder)
            return boxes.holds(this.zoomed, box);
        return boxes.overlaps(box, this.page.from, this.page.to);
    }

    /** Along the axis, and in a row that is visible. @param {number} box */
    isInSight(box) {
        return box !== NO_BOX && this.isInView(box) && this.page.showsRow(this.picture.boxes.row[box]);
    }

    /** The widest box of the first visible row that has any, or NO_BOX. */
    firstInSight() {
        const row = this.placed.find((boxes, i) =>
            boxes.length > 0 && this.page.showsRow(this.firstRow + i));

        return row?.reduce((a, b) => b.right - b.left > a.right - a.left ? b : a).box ?? NO_BOX;
    }

    /** The boxes that share a pixel with it, itself included, if there are several. @param {number} box */
    pileOf(box) {
        const { row } = this.picture.boxes;
        const pile = this.placed[row[box] - this.firstRow]?.find(({ count, first, last }) =>
            count > 1 && first <= box && box <= last);
        const boxes = [];

        for (let other = pile?.first ?? 0; pile && other <= pile.last; other++)
            if (row[other] === row[box])
                boxes.push(other);
        return boxes;
    }

    /** Its children in view that are narrower than a pixel. @param {number} box */
    hiddenInside(box) {
        const { boxes } = this.picture;
        const pixel = (this.page.to - this.page.from) / this.page.room;

        return boxes.children(box).filter((child) => boxes.size[child] < pixel && this.isInView(child));
    }

    /** @param {number} box @returns {Placed} */
    place(box) {
        const { start, size } = this.picture.boxes;
        const { page } = this;

        return {
            box, count: 1, first: box, last: box,
            left: page.x(Math.max(start[box], page.from)),
            right: page.x(Math.min(start[box] + size[box], page.to)),
        };
    }

    /** A narrow box is left out where another of its row has taken its place already. */
    placeBoxes() {
        const { boxes, isInTimeOrder } = this.picture;
        const least = isInTimeOrder ? 1 : 2 * THINNEST;
        const pixel = (this.page.to - this.page.from) / this.page.room;
        const taken = new Float64Array(this.placed.length).fill(-Infinity);

        for (let box = 0; box < boxes.count;) {
            const index = boxes.row[box] - this.firstRow;
            const size = boxes.size[box];

            if (index >= this.placed.length || !this.isInView(box) || !(size || isInTimeOrder)) {
                box = boxes.after[box];
                continue;
            }
            if (index >= 0 && boxes.start[box] + size >= taken[index]) {
                const placed = this.place(box);

                placed.right = Math.max(placed.right, placed.left + least);
                taken[index] = boxes.start[box] + Math.max(size, least * pixel);
                this.placed[index].push(placed);
            } else if (index >= 0 && isInTimeOrder) {
                const pile = this.placed[index][this.placed[index].length - 1];

                pile.count++;
                pile.last = box;
                // Its label is to be that of the last remark before the room for it.
                if (this.picture.isRemark?.(box))
                    pile.box = box;
            }
            box = isInTimeOrder || size >= THINNEST * pixel ? box + 1 : boxes.after[box];
        }
    }

    /** Also marks, above the footer, where matches are in any row. @param {number[]} matches */
    placeMatches(matches) {
        const { boxes } = this.picture;
        const columns = new Uint8Array(Math.ceil(this.page.width) + MATCH_WIDTH);
        let overview = '';

        for (const box of matches) {
            if (!this.isInView(box))
                continue;

            const placed = this.place(box);
            const { left, right } = placed;
            const row = this.marked[boxes.row[box] - this.firstRow];

            if (!columns[Math.floor(left)] || !columns[Math.floor(right)] || right - left > 1)
                columns.fill(1, left, Math.max(right, left + MATCH_WIDTH));
            if (row && right - left >= NARROW)
                this.wideMatches.add(box);
            else if (row && left + 1 >= (row.at(-1)?.right ?? 0))
                row.push({ ...placed, right: Math.max(right, left + MATCH_WIDTH) });
        }
        for (let x = columns.indexOf(1), end; x >= 0; x = columns.indexOf(1, end)) {
            end = columns.indexOf(0, x);
            overview += pathOf(x, 3, end - x, 4);
        }
        set(byId('overview'), { d: overview });
    }

    /** @param {Placed} placed */
    pathFor({ box, left, right }) {
        const y = this.page.y(this.picture.boxes.row[box]);

        return pathOf(left, y, right - left, this.page.rowHeight - 1);
    }

    /** Boxes of similar colours share a path. @param {Placed[]} narrow @param {ParentNode} parent */
    drawNarrow(narrow, parent) {
        const paths = /** @type {Map<number, string>} */ (new Map());

        for (const placed of narrow) {
            const own = this.picture.colour(placed.box);
            const colour = own === HATCHED ? NARROW_HATCHED : own & 0xf0f0f0 | 0x080808;

            paths.set(colour, (paths.get(colour) ?? '') + this.pathFor(placed));
        }
        for (const [colour, d] of paths)
            add(parent, 'path', { d, fill: fillOf(colour) });
    }

    /** Narrow boxes come last, since one of no size shares its pixel with the box after it. */
    drawBoxes() {
        const narrow = [];
        const wide = [];

        for (const row of this.placed) {
            for (const [i, placed] of row.entries()) {
                const isLabelled = this.picture.isInTimeOrder && this.drawBeside(row, i);

                if (placed.right - placed.left >= NARROW)
                    wide.push({ placed, isLabelled });
                else
                    narrow.push(placed);
            }
        }
        for (const { placed, isLabelled } of wide.sort((a, b) => a.placed.box - b.placed.box))
            this.drawWide(placed, isLabelled);
        this.drawNarrow(narrow, this.layer);
    }

    drawMatches() {
        const marked = this.marked.flat();
        const d = marked.filter(({ box }) => !this.picture.keepsColour(box))
            .map((placed) => this.pathFor(placed)).join('');

        add(add(this.layer, 'g', { class: 'match' }), 'path', { id: 'narrow-matches', d });
        this.drawNarrow(marked.filter(({ box }) => this.picture.keepsColour(box)),
            add(this.layer, 'g', { class: 'match coloured' }));
    }

    /**
     * Puts a label that is too long for its box next to it, if the row has room there.
     * @param {Placed[]} row @param {number} i
     */
    drawBeside(row, i) {
        const { page, picture } = this;
        const { box, left, right, count, first, last } = row[i];
        const labels = this.beside[picture.boxes.row[box] - this.firstRow];
        const after = (row[i + 1]?.left ?? page.left + page.room) - right;
        const before = left - Math.max(row[i - 1]?.right ?? page.left, labels.at(-1)?.right ?? 0);
        const isRemark = picture.isRemark?.(box);
        const { start, size } = picture.boxes;
        // Of other piles, a zoom shows what is in them.
        const isCounted = count > 1 && (isRemark || start[first] === start[last] + size[last]);

        if (!picture.mayLabelBeside?.(box, right - left < NARROW - 1 && !isCounted))
            return false;
        if ((isRemark ? after / REMARK_ROOM : Math.max(after, before) / 3) < page.fontSize)
            return false;

        const pile = isCounted ? formatCounted(count, picture.contents(box)) : '';
        const whole = isRemark ? (pile && `${pile}, the last: `) + picture.label(box) :
            pile ? `${pile} of 0 ns` : `${picture.label(box)} ${picture.note(box)}`;
        // A box is repeated for the sake of its label.
        const text = isRemark || picture.isRepeated?.(box) ?
            page.ruler.fit(whole, (isRemark ? after : Math.max(after, before)) - 2 * PADDING) : whole;
        const width = page.ruler.measure(text) + 2 * PADDING;
        const x = width <= after ? right : left - width;

        if (width + (text === whole ? NOTE_GAP : 0) <= right - left || width > Math.max(after, before))
            return false;
        labels.push({ ...row[i], left: x, right: x + width });
        add(this.layer, 'text', {
            class: isRemark || pile ? 'quiet' : 'beside',
            x: x + PADDING,
            y: page.baseline(picture.boxes.row[box]),
        }, text);
        return true;
    }

    /** @param {Placed} placed @param {boolean} isLabelled */
    drawWide({ box, left, right }, isLabelled) {
        const { page, picture, zoomed } = this;
        const row = picture.boxes.row[box];
        const label = picture.label(box);
        const x = Math.round(left * devicePixelRatio) / devicePixelRatio;
        const width = Math.round(right * devicePixelRatio) / devicePixelRatio - x - 1;
        const room = width - 2 * PADDING;
        const group = add(this.layer, 'g', { 'data-name': label });

        if (this.wideMatches.has(box))
            set(group, { class: picture.keepsColour(box) ? 'match coloured' : 'match' });
        else if (box !== zoomed && picture.boxes.holds(box, zoomed))
            group.classList.add('caller');
        add(group, 'title', {}, `${label} (${picture.figures(box)})`);
        add(group, 'rect', {
            x, y: page.y(row), width, height: page.rowHeight - 1, rx: 2,
            fill: fillOf(picture.colour(box)),
        });
        if (isLabelled || room < page.fontSize || page.rowHeight <= page.fontSize)
            return;

        const y = page.baseline(row);
        const shown = page.ruler.fit(label, room);
        const note = shown === label ? picture.note(box) : '';

        if (shown)
            add(group, 'text', { x: x + PADDING, y }, shown);
        if (note && page.ruler.measure(label + note) + NOTE_GAP <= room)
            add(group, 'text', { class: 'note', x: x + PADDING + room, y }, note);
    }

    /** The box at a point of the page, or else one that is very near. @param {DOMPoint} point */
    boxAt({ x, y }) {
        const index = this.page.rowAt(y) - this.firstRow;
        const { top, bottom } = this.page.viewport;
        const near = [this.marked, this.placed, this.beside].flatMap((rows) => rows[index] ?? []);
        const within = (/** @type {number} */ reach) =>
            near.find(({ left, right }) => left - reach <= x && x <= right + reach);
        // A pile is one pixel wide, and may lie on the edge of a wide box.
        const pile = near.find(({ left, count }) => count > 1 && Math.abs(left - x) <= REACH - 1);
        const exact = within(0);
        const found = exact && (!pile || exact.right - exact.left < NARROW) ? exact : pile ?? within(REACH);

        return y < top || y >= bottom ? NO_BOX : found?.box ?? NO_BOX;
    }

    /** A line from the end of a box to the one that ended it. @param {number} box @param {number} cause */
    linkToCause(box, cause) {
        const { page, picture: { boxes: { start, size, row } } } = this;
        const middle = (/** @type {number} */ other) => page.y(row[other]) + page.rowHeight / 2;
        const isShown = cause !== NO_BOX && start[box] + size[box] <= page.to && this.isInView(box);

        set(this.cause, {
            d: isShown ? `M${page.x(start[box] + size[box])} ${middle(box)}V${middle(cause) - 4}` +
                'a4 4 0 0 0 0 8a4 4 0 0 0 0 -8' : '',
        });
    }

    /** @param {Element} outline `hovered` or `selected` @param {number} box */
    moveOutline(outline, box) {
        const placed = box !== NO_BOX && this.isInView(box) ? this.place(box) : undefined;

        if (placed)
            placed.right = Math.max(placed.right - 1, placed.left + 1);
        set(outline, { d: placed ? this.pathFor(placed) : '' });
    }
}
