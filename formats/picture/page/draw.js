// Draws the boxes that are in view. A wide box is an element, and narrow ones share a few paths,
// so the cost of a drawing depends on the window's size and not on the picture's.
import { HATCHED, NO_BOX } from './boxes.js';
import { add, byId, set } from './dom.js';

const PADDING = 4;
const NOTE_GAP = 16;
const NARROW = 4;
const THINNEST = 0.25;
const MATCH_WIDTH = 2;
const NARROW_HATCHED = 0x8d8880;
const REACH = 3;
/** The room that a remark needs, in units of the font's size. */
const REMARK_ROOM = 8;

/** @typedef {{box: number, left: number, right: number}} Placed */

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
        const spare = (bottom - top) / 2;
        const ends = [page.rowAt(top - spare), page.rowAt(bottom + spare)];

        this.page = page;
        this.picture = page.picture;
        this.zoomed = zoomed;
        this.top = top - spare;
        this.bottom = bottom + spare;
        this.firstRow = Math.max(Math.min(...ends), 0);
        /** What is drawn in each row from the first, from left to right. */
        this.placed = Array.from({ length: Math.max(...ends) - this.firstRow + 1 },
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
        this.picture.drawBackground?.(page, this.layer);
        this.drawBoxes();
        this.drawMatches();
        this.hovered = add(this.layer, 'path', { id: 'hovered' });
        this.selected = add(this.layer, 'path', { id: 'selected' });
        byId('frames').replaceChildren(this.layer);
    }

    /** Whether the drawing still covers all the visible rows. */
    get coversViewport() {
        return this.top <= this.page.viewport.top && this.page.viewport.bottom <= this.bottom;
    }

    /**
     * A box that only touches the view is outside it, unless it has no size.
     * @param {number} box
     */
    isInView(box) {
        const start = this.picture.boxes.start[box];
        const size = this.picture.boxes.size[box];

        if (size > 0)
            return start < this.page.to && start + size > this.page.from;
        if (this.zoomed !== NO_BOX && !this.picture.isInTimeOrder)
            return this.picture.boxes.holds(this.zoomed, box);
        return start >= this.page.from && start <= this.page.to;
    }

    /** @param {number} box @returns {Placed} */
    place(box) {
        const { start, size } = this.picture.boxes;
        const { page } = this;

        return {
            box,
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
            } else if (index >= 0 && this.picture.isRemark?.(box)) {
                // Its label is to be that of the last remark before the room for it.
                this.placed[index][this.placed[index].length - 1].box = box;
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

            const { left, right } = this.place(box);
            const row = this.marked[boxes.row[box] - this.firstRow];

            if (!columns[Math.floor(left)] || !columns[Math.floor(right)] || right - left > 1)
                columns.fill(1, left, Math.max(right, left + MATCH_WIDTH));
            if (row && right - left >= NARROW)
                this.wideMatches.add(box);
            else if (row && left + 1 >= (row.at(-1)?.right ?? 0))
                row.push({ box, left, right: Math.max(right, left + MATCH_WIDTH) });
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

    drawBoxes() {
        const paths = /** @type {Map<number, string>} */ (new Map());
        const wide = [];

        for (const row of this.placed) {
            for (const [i, placed] of row.entries()) {
                const isLabelled = this.picture.isInTimeOrder && this.drawBeside(row, i);

                if (placed.right - placed.left >= NARROW) {
                    wide.push({ placed, isLabelled });
                } else {
                    // Similar colours share a path.
                    const own = this.picture.colour(placed.box);
                    const colour = own === HATCHED ? NARROW_HATCHED : own & 0xf0f0f0 | 0x080808;

                    paths.set(colour, (paths.get(colour) ?? '') + this.pathFor(placed));
                }
            }
        }
        for (const [colour, d] of paths)
            add(this.layer, 'path', { d, fill: fillOf(colour) });
        for (const { placed, isLabelled } of wide.sort((a, b) => a.placed.box - b.placed.box))
            this.drawWide(placed, isLabelled);
    }

    drawMatches() {
        const d = this.marked.flat().map((placed) => this.pathFor(placed)).join('');

        add(add(this.layer, 'g', { class: 'match' }), 'path', { id: 'narrow-matches', d });
    }

    /**
     * Puts a label that is too long for its box next to it, if the row has room there.
     * @param {Placed[]} row @param {number} i
     */
    drawBeside(row, i) {
        const { page, picture } = this;
        const { box, left, right } = row[i];
        const labels = this.beside[picture.boxes.row[box] - this.firstRow];
        const after = (row[i + 1]?.left ?? page.margin + page.room) - right;
        const before = left - Math.max(row[i - 1]?.right ?? page.margin, labels.at(-1)?.right ?? 0);
        const isRemark = picture.isRemark?.(box);

        if (right - left < NARROW - 1 && !picture.isInstant?.(box))
            return false;
        if ((isRemark ? after / REMARK_ROOM : Math.max(after, before) / 3) < page.fontSize)
            return false;

        const label = picture.label(box);
        const text = isRemark ? page.ruler.fit(label, after - 2 * PADDING) :
            `${label} ${picture.note(box)}`;
        const width = page.ruler.measure(text) + 2 * PADDING;
        const x = width <= after ? right : left - width;

        if (width + NOTE_GAP <= right - left || width > Math.max(after, before))
            return false;
        labels.push({ box, left: x, right: x + width });
        add(this.layer, 'text', {
            class: isRemark ? 'quiet' : 'beside',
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
            group.classList.add('match');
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

        return y < top || y >= bottom ? NO_BOX : (within(0) ?? within(REACH))?.box ?? NO_BOX;
    }

    /** @param {Element} outline `hovered` or `selected` @param {number} box */
    moveOutline(outline, box) {
        const placed = box !== NO_BOX && this.isInView(box) ? this.place(box) : undefined;

        if (placed)
            placed.right = Math.max(placed.right - 1, placed.left + 1);
        set(outline, { d: placed ? this.pathFor(placed) : '' });
    }
}
