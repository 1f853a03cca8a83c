// The page around the boxes: its geometry, its scrolling and its footer.
import { Ruler, byId, createHtml, set, setLines } from './dom.js';
import { Heading } from './heading.js';

const NARROWEST_PAGE = 240;
/** In units of the font's size. A narrower page has its controls on a line of their own. */
const NARROW_PAGE = 48;
const SCROLLBAR = 20;

export class Page {
    /** @param {import('./data.js').PageData} data @param {import('./boxes.js').Picture} picture */
    constructor(data, picture) {
        this.data = data;
        this.picture = picture;
        this.svg = /** @type {SVGSVGElement} */ (byId('frames').ownerSVGElement);
        this.isFluid = data.setting('fluid') === 1;
        this.margin = data.setting('margin');
        this.rowHeight = data.setting('rowHeight');
        this.fontSize = Number(this.svg.getAttribute('font-size'));
        this.lineHeight = Math.floor(this.fontSize * 5 / 3);
        this.width = Number(this.svg.getAttribute('width'));
        this.ruler = new Ruler(this.svg);
        /** The edges of the boxes' area, and the room kept for the footer. resize() sets them. */
        this.left = this.top = this.bottom = this.footerHeight = 0;
        /** More than `footerHeight` while a long text is only hovered. It then covers some rows. */
        this.footerNeeds = 0;
        /** The part of the axis that is in view. */
        this.from = 0;
        this.to = picture.extent;
        this.heading = new Heading(this);
        // Without this a phone lays the page out for 980 pixels, and shrinks it.
        if (this.isFluid)
            this.svg.append(createHtml('meta',
                { name: 'viewport', content: 'width=device-width, initial-scale=1' }));
        this.svg.removeAttribute('viewBox');
        // The first may bring a scroll bar, which takes some of the width.
        this.resize();
        this.resize();
    }

    /** The width that the boxes have. */
    get room() {
        return this.width - this.margin - this.left;
    }

    get textRoom() {
        return this.width - 2 * this.margin;
    }

    get isNarrow() {
        return this.textRoom < NARROW_PAGE * this.fontSize;
    }

    /** Infinite if the page is part of another, which does the scrolling. */
    get windowHeight() {
        return this.svg.parentNode === document ? innerHeight : Infinity;
    }

    resize() {
        if (this.isFluid) {
            set(this.svg, { width: '100%' });
            this.width = Math.max(this.svg.getBoundingClientRect().width, NARROWEST_PAGE);
        }
        this.left = this.margin + Math.min(this.data.setting('gutter'), Math.floor(this.width / 3));
        this.top = this.data.setting('top') + this.heading.layOut();
        this.bottom = this.top + this.picture.rows * this.rowHeight;
        set(byId('heading').children[0], { height: this.top - 2 });
        this.setFooterHeight(this.leastFooterHeight);
    }

    get leastFooterHeight() {
        return (this.isNarrow ? 4 : 2) * this.lineHeight + this.fontSize;
    }

    /** A short page fills the window, to leave room for a long footer and a list. @param {number} height */
    setFooterHeight(height) {
        const least = this.windowHeight < Infinity ? this.windowHeight - SCROLLBAR : 0;

        this.footerHeight = height;
        set(this.svg, { height: Math.max(this.bottom + height, least) });
    }

    /** How far the page is scrolled. */
    get scrolled() {
        return this.svg.parentNode === document ? Math.max(scrollY, 0) : 0;
    }

    /** The part of the page's height in which boxes can be seen. */
    get viewport() {
        const end = this.scrolled + this.windowHeight - this.footerHeight;

        return { top: this.scrolled + this.top, bottom: Math.min(end, this.bottom) };
    }

    /** How far the first row is out of sight, in pixels. That row may be at the bottom. */
    get place() {
        return Math.round(this.picture.growsUp ? this.bottom - this.viewport.bottom : this.scrolled);
    }

    set place(place) {
        if (this.windowHeight < Infinity)
            scrollTo(scrollX, this.picture.growsUp ?
                this.bottom + this.footerHeight - this.windowHeight - place : place);
    }

    /** Keeps the heading and the footer visible when the page is taller than the window. */
    followScroll() {
        const highest = this.scrolled + this.windowHeight - this.footerNeeds;

        set(byId('heading'), { transform: `translate(0 ${this.scrolled})` });
        set(byId('footer'), { transform: `translate(0 ${Math.min(this.viewport.bottom, highest)})` });
    }

    /** @param {number} row @param {number} [spare] pixels that must be visible beyond it */
    showsRow(row, spare = 0) {
        const { top, bottom } = this.viewport;
        const y = this.y(row);

        return Math.max(y - spare, this.top) >= top - 1 &&
            Math.min(y + this.rowHeight + spare, this.bottom) <= bottom + 1;
    }

    /** Scrolls to the row, unless it and so many beyond it are visible. @param {number} row */
    reveal(row, beyond = 3) {
        const { top, bottom } = this.viewport;

        if (!this.showsRow(row, Math.min(beyond * this.rowHeight, (bottom - top) / 4)))
            scrollBy(0, this.y(row) - top - (bottom - top) * (this.picture.growsUp ? 0.75 : 0.25));
    }

    /** @param {number} position on the axis */
    x(position) {
        return this.left + (position - this.from) * this.room / (this.to - this.from);
    }

    /** @param {number} x */
    positionAt(x) {
        return this.from + (x - this.left) * (this.to - this.from) / this.room;
    }

    /** The top of the row. @param {number} row */
    y(row) {
        const { growsUp, rows } = this.picture;

        return this.top + (growsUp ? rows - 1 - row : row) * this.rowHeight;
    }

    /** @param {number} y */
    rowAt(y) {
        const fromTop = Math.floor((y - this.top) / this.rowHeight);

        return this.picture.growsUp ? this.picture.rows - 1 - fromTop : fromTop;
    }

    /** Where the text of the row stands. @param {number} row */
    baseline(row) {
        return this.y(row) + Math.floor((this.rowHeight - 1) / 2 + this.fontSize * 0.35);
    }

    /**
     * Each of the two texts may take a third of the window.
     * @param {Record<'details' | 'matched', {text: string, isQuiet: boolean}>} parts
     * @param {boolean} takesRoom whether the rows make way for it, which they must not under the pointer
     */
    setFooter(parts, takesRoom) {
        const most = Math.max(Math.floor(Math.min(this.windowHeight, 1000) / 3 / this.lineHeight), 1);
        let count = 0;

        for (const [id, { text, isQuiet }] of Object.entries(parts)) {
            const lines = this.ruler.wrap(text, this.textRoom, most);

            setLines(byId(id), lines, (count + 1) * this.lineHeight + 2, this.lineHeight);
            byId(id).classList.toggle('quiet', isQuiet);
            count += lines.length;
        }
        this.footerNeeds = Math.max(count * this.lineHeight + this.fontSize, this.leastFooterHeight);
        if (takesRoom && this.footerNeeds !== this.footerHeight) {
            const { place } = this;

            this.setFooterHeight(this.footerNeeds);
            this.place = place;
        }
        set(byId('footer').children[0], { height: Math.max(this.footerNeeds, this.footerHeight) });
        this.followScroll();
    }
}
