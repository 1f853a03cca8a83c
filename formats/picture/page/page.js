// The page around the boxes: its geometry, heading, controls and footer.
import { Ruler, add, byId, createHtml, set } from './dom.js';

const NARROWEST_PAGE = 320;

export class Page {
    /** @param {import('./data.js').PageData} data @param {import('./boxes.js').Picture} picture */
    constructor(data, picture) {
        this.picture = picture;
        this.svg = /** @type {SVGSVGElement} */ (byId('frames').ownerSVGElement);
        this.isFluid = data.setting('fluid') === 1;
        this.margin = data.setting('margin');
        this.top = data.setting('top');
        this.rowHeight = data.setting('rowHeight');
        this.fontSize = Number(this.svg.getAttribute('font-size'));
        this.width = Number(this.svg.getAttribute('width'));
        this.bottom = this.top + picture.rows * this.rowHeight;
        this.footerHeight = Number(byId('footer').firstElementChild?.getAttribute('height'));
        this.ruler = new Ruler(this.svg);
        this.lines = Array.from(document.querySelectorAll('#heading .line'), (element) =>
            ({ element, text: element.textContent ?? '', ruler: new Ruler(element) }));
        /** The part of the axis that is in view. */
        this.from = 0;
        this.to = picture.extent;

        this.input = createHtml('input', {
            id: 'search', placeholder: 'Search', 'aria-label': 'Search', spellcheck: 'false',
        });
        this.resetButton = createHtml('button', { id: 'reset' }, 'Reset zoom');
        this.previousButton =
            createHtml('button', { id: 'previous', title: 'Previous match' }, '\u2039');
        this.nextButton = createHtml('button', { id: 'next', title: 'Next match' }, '\u203a');
        this.controls = add(byId('heading'), 'foreignObject',
            { y: this.fontSize, height: this.fontSize * 2.5 + 2 });
        this.controls.appendChild(createHtml('div', { class: 'controls' }))
            .append(this.resetButton, this.input, this.previousButton, this.nextButton);
        this.svg.removeAttribute('viewBox');
        set(this.svg, { height: this.bottom + this.footerHeight });
        this.resize();
    }

    /** The width that the boxes have. */
    get room() {
        return this.width - 2 * this.margin;
    }

    resize() {
        if (this.isFluid) {
            set(this.svg, { width: '100%' });
            this.width = Math.max(this.svg.getBoundingClientRect().width, NARROWEST_PAGE);
        }

        const size = Math.min(this.fontSize * 32, this.room * 0.6);

        set(this.controls, { x: this.margin + this.room - size + 2, width: size });
        for (const { element, text, ruler } of this.lines) {
            const shown = ruler.fit(text, this.room - (element.id === 'title' ? size + 8 : 0));

            element.textContent = shown;
            if (shown !== text)
                add(element, 'title', {}, text);
        }
    }

    /** How far the page is scrolled. */
    get scrolled() {
        return this.svg.parentNode === document ? Math.max(scrollY, 0) : 0;
    }

    /** The part of the page's height in which boxes can be seen. */
    get viewport() {
        const end = this.svg.parentNode === document ?
            this.scrolled + innerHeight - this.footerHeight : Infinity;

        return { top: this.scrolled + this.top, bottom: Math.min(end, this.bottom) };
    }

    /** Keeps the heading and the footer visible when the page is taller than the window. */
    followScroll() {
        set(byId('heading'), { transform: `translate(0 ${this.scrolled})` });
        set(byId('footer'), { transform: `translate(0 ${this.viewport.bottom})` });
    }

    /** Scrolls to the row, unless it and a few beyond it are visible. @param {number} row */
    reveal(row) {
        const { top, bottom } = this.viewport;
        const y = this.y(row);
        const spare = Math.min(3 * this.rowHeight, (bottom - top) / 4);

        if (y < top + spare || y + this.rowHeight > bottom - spare)
            scrollBy(0, y - top - (bottom - top) * (this.picture.growsUp ? 0.75 : 0.25));
    }

    /** @param {number} position on the axis */
    x(position) {
        return this.margin + (position - this.from) * this.room / (this.to - this.from);
    }

    /** @param {number} x */
    positionAt(x) {
        return this.from + (x - this.margin) * (this.to - this.from) / this.room;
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

    /** Fills a line of the footer. @param {string} id @param {string} text */
    setFooterLine(id, text, isQuiet = false) {
        byId(id).textContent = this.ruler.fit(text, this.room);
        byId(id).classList.toggle('quiet', isQuiet);
    }
}
