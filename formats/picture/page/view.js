// What the user is looking at, and every change to that.
import { NO_BOX } from './boxes.js';
import { byId, set } from './dom.js';
import { Drawing } from './draw.js';
import { footerParts } from './footer.js';
import { ViewHistory } from './history.js';
import { BoxList } from './list.js';
import { Search } from './search.js';

/** Stepping to a match shows what is around it too, unless that is this many times wider. */
const WIDEST_CONTEXT = 40;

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
        this.list = /** @type {BoxList | undefined} */ (undefined);
        this.history = new ViewHistory(this);
        /** These two are kept because a new size of the window changes them before it is reported. */
        this.place = 0;
        this.showsSelection = false;
        /** Whether the user has zoomed or panned since the last step to a match. */
        this.hasMoved = false;
    }

    get isWhole() {
        return this.page.from === 0 && this.page.to === this.picture.extent &&
            this.zoomed === NO_BOX;
    }

    /** @returns {import('./search.js').Scope} */
    get scope() {
        return { from: this.page.from, to: this.page.to, zoomed: this.zoomed };
    }

    /** Shows what the history's current entry says. */
    restore() {
        const { zoomed, range, place, text, state } = this.history.read();

        this.page.heading.input.value = text;
        this.search = new Search(this.picture, text);
        this.setZoom(zoomed);
        if (range && zoomed === NO_BOX)
            [this.page.from, this.page.to] = range;
        this.hovered = NO_BOX;
        this.selected = state?.selected ?? zoomed;
        this.hasMoved = false;
        if (state?.scope)
            this.search.order(state.scope, this.selected);
        this.page.place = place;
        // A link may come from a window of another size.
        if (!state && zoomed !== NO_BOX)
            this.reveal(zoomed);
        this.draw();
    }

    draw() {
        const { page, page: { heading }, search } = this;

        this.closeList();
        this.drawing = new Drawing(page, this.zoomed, search.marked);
        byId('frames').classList.toggle('searching', search.marked.length > 0);
        heading.resetButton.hidden = this.isWhole;
        heading.previousButton.hidden = heading.nextButton.hidden = search.matches.length === 0;
        set(heading.input, { 'aria-invalid': String(search.fault !== undefined) });
        this.describe();
    }

    /** The box that the footer is about. */
    get described() {
        return this.hovered === NO_BOX ? this.selected : this.hovered;
    }

    /** Outlines the boxes under the pointer and the keyboard, and gives the details of one. */
    describe() {
        const { page, drawing, described } = this;

        drawing?.moveOutline(drawing.hovered, this.hovered);
        drawing?.moveOutline(drawing.selected, this.selected);
        drawing?.linkToCause(described, this.causeOf(described));
        page.svg.classList.toggle('pointing', this.hovered !== NO_BOX);

        const wasInSight = drawing?.isInSight(this.selected);

        page.setFooter(footerParts(this), this.hovered === NO_BOX);
        if (wasInSight)
            page.reveal(this.picture.boxes.row[this.selected], 0);
        this.place = page.place;
        this.showsSelection = drawing?.isInSight(this.selected) ?? false;
        // The page may have been scrolled, or the footer may have made room for more rows.
        if (!drawing?.coversViewport)
            this.draw();
    }

    /** @param {number} box */
    causeOf(box) {
        return box === NO_BOX ? NO_BOX : this.picture.causeOf?.(box) ?? NO_BOX;
    }

    /** @param {number} box */
    hover(box) {
        if (box !== this.hovered) {
            this.hovered = box;
            this.describe();
        }
    }

    followScroll() {
        if (this.page.place !== this.place) {
            this.hovered = NO_BOX;
            this.closeList();
            this.history.saveSoon(false);
        }
        this.describe();
    }

    followResize() {
        const { page } = this;
        const width = page.width;

        page.resize();
        // A phone's window grows and shrinks in the middle of a scroll, with its address bar.
        if (page.width !== width || !matchMedia('(pointer: coarse)').matches)
            page.place = this.place;
        if (this.showsSelection)
            page.reveal(this.picture.boxes.row[this.selected], 0);
        this.hovered = NO_BOX;
        this.draw();
        this.history.saveSoon(false);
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

    /** @param {number} from @param {number} span */
    setRange(from, span) {
        const size = Math.min(Math.max(span, 1), this.picture.extent);

        this.zoomed = NO_BOX;
        this.page.from = Math.max(Math.min(from, this.picture.extent - size), 0);
        this.page.to = Math.min(this.page.from + size, this.picture.extent);
    }

    /**
     * Makes a change that is a new entry in the history, and leaves the selection in sight. With
     * none, a flame graph goes to its root, and a timeline keeps its lanes.
     * @param {number} selected @param {() => void} change
     */
    jump(selected, change) {
        this.history.flush();
        change();
        this.selected = selected;
        this.hovered = NO_BOX;
        if (selected !== NO_BOX)
            this.reveal(selected);
        else if (!this.picture.isInTimeOrder)
            this.page.place = 0;
        this.draw();
        this.history.save(true);
    }

    /** With the first rows of what is inside it, if it is the one zoomed to. @param {number} box */
    reveal(box) {
        const { row, after } = this.picture.boxes;

        this.page.reveal(row[box], box === this.zoomed && after[box] > box + 1 ? 3 : 0);
    }

    /** @param {number} box */
    frame(box) {
        const { start, size, parent } = this.picture.boxes;
        const span = Math.min(this.page.to - this.page.from, this.picture.extent / 10);

        this.setZoom(box);
        if (this.picture.isInTimeOrder && size[box] === 0 && parent[box] === NO_BOX)
            this.setRange(start[box] - span / 2, span);
    }

    /** @param {number} box NO_BOX for the whole picture */
    zoomTo(box, selected = box) {
        this.hasMoved = true;
        this.jump(selected, () => this.frame(box));
    }

    /** One move of a pan or a zoom. @param {number} from @param {number} span */
    moveTo(from, span) {
        this.history.flushScroll();
        this.setRange(from, span);
        this.hovered = NO_BOX;
        this.hasMoved = true;
        this.draw();
        // Here the flames may be lower than the rows in sight.
        if (!this.picture.isInTimeOrder && this.drawing?.firstInSight() === NO_BOX) {
            this.page.place = 0;
            this.draw();
        }
        this.history.saveSoon(true);
    }

    /** @param {number} pixels */
    pan(pixels) {
        const span = this.page.to - this.page.from;

        if (pixels < 0 ? this.page.from > 0 : this.page.to < this.picture.extent)
            this.moveTo(this.page.from + pixels * span / this.page.room, span);
    }

    /** Centres on the selection if that is in sight. @param {number} factor */
    magnifyByKey(factor) {
        const { page, drawing, selected } = this;
        const { left, right } = drawing?.isInSight(selected) ?
            drawing.place(selected) : { left: page.left, right: page.left + page.room };
        const span = (page.to - page.from) / factor;

        if (factor < 1 || span * factor > 1)
            this.moveTo(page.positionAt((left + right) / 2) - span / 2, span);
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
        const { page, picture: { boxes, isInTimeOrder } } = this;

        if (box === NO_BOX)
            return;
        if (!isInTimeOrder && !this.drawing?.isInView(box)) {
            this.zoomTo(boxes.parent[box], box);
            return;
        }
        this.hovered = NO_BOX;
        this.selected = box;
        this.reveal(box);
        if (!this.drawing?.isInView(box))
            this.pan(page.x(boxes.start[box]) - page.left - page.room / 2);
        this.closeList();
        this.followScroll();
        this.history.saveSoon(false);
    }

    /** The first move only selects a box that is in sight. @param {(box: number) => number} move */
    moveSelection(move) {
        const { drawing } = this;

        if (drawing?.isInSight(this.selected))
            this.select(move(this.selected));
        else if (drawing)
            this.select(drawing.isInSight(this.zoomed) ? this.zoomed : drawing.firstInSight());
    }

    /** Those that it hides or, if there are none, those hidden inside it. @param {number} box */
    hiddenAt(box) {
        const pile = box === NO_BOX ? [] : this.drawing?.pileOf(box) ?? [];

        return pile.length > 0 || box === NO_BOX ? pile : this.drawing?.hiddenInside(box) ?? [];
    }

    /** @param {number[]} boxes */
    openList(boxes) {
        this.closeList();
        if (boxes.length > 0)
            this.list = new BoxList(this.page, boxes, (box) =>
                this.picture.boxes.size[box] > 0 ? this.zoomTo(box) : this.select(box));
    }

    closeList() {
        this.list?.close();
        this.list = undefined;
    }

    /** @param {string} text */
    find(text) {
        this.page.heading.input.value = text;
        this.search = new Search(this.picture, text);
        this.draw();
        this.history.save(false);
    }

    /** Starts with the matches in view, and keeps the view for those that it shows. @param {1 | -1} direction */
    stepToMatch(direction) {
        const { search, picture: { boxes: { size, parent }, isInTimeOrder } } = this;
        const view = this.scope;

        if (search.matches.length === 0)
            return;
        this.history.flush();
        if (!search.scope || (this.hasMoved &&
            search.matches.some((box) => box !== this.selected && search.isWithin(box, view))))
            search.order(view, this.selected);

        const box = search.step(direction);
        const { from, to, zoomed } = search.scope ?? view;
        const isShown = to - from < this.picture.extent && search.isWithin(box, { from, to, zoomed }) &&
            (size[box] * WIDEST_CONTEXT >= to - from || (isInTimeOrder && size[box] === 0));

        this.hasMoved = false;
        this.jump(box, () => {
            if (!isShown)
                this.frame(size[parent[box]] <= size[box] * WIDEST_CONTEXT ? parent[box] : box);
            else if (zoomed === NO_BOX)
                this.setRange(from, to - from);
            else
                this.setZoom(zoomed);
        });
    }
}
