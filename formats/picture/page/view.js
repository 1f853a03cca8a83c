// What the user is looking at, and every change to that.
import { readAddress, writeAddress } from './address.js';
import { NO_BOX } from './boxes.js';
import { byId, set } from './dom.js';
import { Drawing } from './draw.js';
import { DOT, formatCount, formatCounted } from './numbers.js';
import { Search } from './search.js';

const HINTS = [
    ['Click or Enter zooms', 'arrows select', '/ searches', 'Esc resets'].join(DOT),
    ['Drag or A and D pan', 'Ctrl-wheel or W and S zoom'].join(DOT),
];
/** Stepping to a match shows its parent too, unless the parent is this many times wider. */
const WIDEST_CONTEXT = 40;
/** Milliseconds without a move that end a pan or a zoom. */
const PAUSE = 200;

export class View {
    /** @param {import('./page.js').Page} page */
    constructor(page) {
        this.page = page;
        this.picture = page.picture;
        this.zoomed = NO_BOX;
        this.selected = NO_BOX;
        this.hovered = NO_BOX;
        this.search = new Search(page.picture, '');
        this.drawing = /** @type {Drawing | undefined} */ (undefined);
        this.timer = 0;
    }

    get isWhole() {
        return this.page.from === 0 && this.page.to === this.picture.extent &&
            this.zoomed === NO_BOX;
    }

    /** Shows what the address says. */
    restore() {
        const { zoomed, range, text } = readAddress(this.picture);

        clearTimeout(this.timer);
        this.page.input.value = text;
        this.search = new Search(this.picture, text);
        this.setZoom(zoomed);
        if (range && zoomed === NO_BOX)
            [this.page.from, this.page.to] = range;
        this.selected = zoomed;
        this.page.reveal(this.picture.boxes.row[zoomed] ?? 0);
        this.draw();
    }

    /** @param {boolean} isNewEntry */
    remember(isNewEntry) {
        clearTimeout(this.timer);
        writeAddress(this.picture, {
            zoomed: this.zoomed,
            range: this.isWhole ? undefined : [this.page.from, this.page.to],
            text: this.search.text,
        }, isNewEntry);
    }

    draw() {
        const { page, search } = this;

        page.followScroll();
        this.drawing = new Drawing(page, this.zoomed, search.matches);
        byId('frames').classList.toggle('searching', search.matches.length > 0);
        page.resetButton.hidden = this.isWhole;
        page.previousButton.hidden = page.nextButton.hidden = search.matches.length === 0;
        set(page.input, { 'aria-invalid': String(!search.isValid) });
        page.setFooterLine('matched', search.text ? this.summary() : HINTS[1], !search.text);
        this.describe();
    }

    summary() {
        const { matches, position, isValid } = this.search;
        const place = position < 0 ? '' : `${formatCount(position + 1)} of `;

        if (!isValid)
            return 'No match, and not a regular expression';
        return place + formatCounted(matches.length, 'matches', 'match') +
            this.picture.summarise(matches, this.zoomed);
    }

    /** Outlines the boxes under the pointer and the keyboard, and gives the details of one. */
    describe() {
        const { page, picture, drawing } = this;
        const box = this.hovered === NO_BOX ? this.selected : this.hovered;

        drawing?.moveOutline(drawing.hovered, this.hovered);
        drawing?.moveOutline(drawing.selected, this.selected);
        page.svg.classList.toggle('pointing', this.hovered !== NO_BOX);
        if (box === NO_BOX) {
            page.setFooterLine('details', HINTS[0], true);
            return;
        }

        const figures = ` (${picture.figures(box)})`;
        const room = Math.max(page.room - page.ruler.measure(figures), page.room * 0.6);

        page.setFooterLine('details',
            page.ruler.fit(`${picture.nameType} ${picture.label(box)}`.trim(), room) + figures);
    }

    /** For a box of no size, zooms to the nearest ancestor that has a size. @param {number} box */
    setZoom(box) {
        const { boxes: { start, size, parent }, extent, isInTimeOrder } = this.picture;

        while (box !== NO_BOX && size[box] === 0)
            box = parent[box];
        if (!isInTimeOrder && size[box] === extent && parent[box] === NO_BOX)
            box = NO_BOX;
        this.zoomed = box;
        this.page.from = box === NO_BOX ? 0 : start[box];
        this.page.to = box === NO_BOX ? extent : start[box] + size[box];
    }

    /** @param {number} box NO_BOX for the whole picture */
    zoomTo(box, selected = box) {
        const { start, size, parent } = this.picture.boxes;
        const span = Math.min(this.page.to - this.page.from, this.picture.extent / 10);

        this.selected = selected;
        this.setZoom(box);
        if (this.picture.isInTimeOrder && size[box] === 0 && parent[box] === NO_BOX)
            this.setRange(start[box] - span / 2, span);
        this.remember(true);
        this.draw();
    }

    /** @param {number} from @param {number} span */
    setRange(from, span) {
        const size = Math.min(Math.max(span, 1), this.picture.extent);

        this.zoomed = NO_BOX;
        this.page.from = Math.max(Math.min(from, this.picture.extent - size), 0);
        this.page.to = Math.min(this.page.from + size, this.picture.extent);
    }

    /** One move of a pan or a zoom. @param {number} from @param {number} span */
    moveTo(from, span) {
        this.setRange(from, span);
        this.draw();
        clearTimeout(this.timer);
        this.timer = window.setTimeout(() => this.remember(true), PAUSE);
    }

    /** @param {number} pixels */
    pan(pixels) {
        const span = this.page.to - this.page.from;

        this.moveTo(this.page.from + pixels * span / this.page.room, span);
    }

    /** @param {number} factor @param {number} x the place that stays where it is */
    magnify(factor, x) {
        const fixed = this.page.positionAt(x);
        const span = this.page.to - this.page.from;

        if (factor < 1 || span > 1)
            this.moveTo(fixed - (fixed - this.page.from) / factor, span / factor);
    }

    /** Brings the box into view if it is not. @param {number} box */
    select(box) {
        if (box === NO_BOX)
            return;
        this.hovered = NO_BOX;
        this.selected = box;
        this.page.reveal(this.picture.boxes.row[box]);
        if (this.drawing?.isInView(box))
            this.describe();
        else if (this.picture.isInTimeOrder)
            this.pan(this.page.x(this.picture.boxes.start[box]) - this.page.width / 2);
        else
            this.zoomTo(this.picture.boxes.parent[box], box);
    }

    /** @param {string} text */
    find(text) {
        this.page.input.value = text;
        this.search = new Search(this.picture, text);
        this.remember(false);
        this.draw();
    }

    /** @param {1 | -1} direction */
    stepToMatch(direction) {
        const { size, parent, row } = this.picture.boxes;
        const box = this.search.step(direction);

        if (box === NO_BOX)
            return;
        this.hovered = NO_BOX;
        this.page.reveal(row[box]);
        this.zoomTo(size[parent[box]] <= size[box] * WIDEST_CONTEXT ? parent[box] : box, box);
    }
}
