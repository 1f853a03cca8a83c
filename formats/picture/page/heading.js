// The heading and its controls, wrapped to the width of the page.
import { Ruler, add, byId, createHtml, set, setLines } from './dom.js';

/** For one line of the file. */
const MOST_HEADING_LINES = 5;
const LEGEND_GAP = 16;

/** Each item is some swatches and their caption. */
function legendItems() {
    const items = /** @type {Element[][]} */ ([[]]);

    for (const element of document.querySelectorAll('#legend > *')) {
        items[items.length - 1].push(element);
        if (element.tagName === 'text')
            items.push([]);
    }
    return items.slice(0, -1);
}

export class Heading {
    /** @param {import('./page.js').Page} page */
    constructor(page) {
        this.page = page;
        this.lines = Array.from(document.querySelectorAll('#heading .line'), (element) => ({
            element, text: element.textContent ?? '', y: Number(element.getAttribute('y')),
            ruler: new Ruler(element),
        }));
        this.legend = legendItems();
        this.input = createHtml('input', {
            id: 'search', placeholder: 'Search', 'aria-label': 'Search', spellcheck: 'false',
            autocapitalize: 'off',
        });
        this.resetButton = createHtml('button', { id: 'reset' }, 'Reset zoom');
        this.previousButton =
            createHtml('button', { id: 'previous', title: 'Previous match' }, '\u2039');
        this.nextButton = createHtml('button', { id: 'next', title: 'Next match' }, '\u203a');
        this.controlsHeight = page.fontSize * 2.5 + 2;
        this.controls = add(byId('heading'), 'foreignObject', { height: this.controlsHeight });
        this.controls.appendChild(createHtml('div', { class: 'controls' }))
            .append(this.resetButton, this.input, this.previousButton, this.nextButton);
    }

    /** Returns by how much it is taller than in the file. */
    layOut() {
        const { margin, textRoom, fontSize, lineHeight, isNarrow } = this.page;
        const size = isNarrow ? textRoom + 4 : fontSize * 32;
        let extra = 0;

        set(this.controls, { x: margin + textRoom - size + 2, y: fontSize, width: size });
        this.controls.classList.toggle('narrow', isNarrow);
        for (const { element, text, y, ruler } of this.lines) {
            const isTitle = element.id === 'title';
            const room = textRoom - (isTitle && !isNarrow ? size + 8 : 0);
            const lines = ruler.wrap(text, room, MOST_HEADING_LINES);

            setLines(element, lines, y + extra, lineHeight);
            if (lines.join('') !== text)
                add(element, 'title', {}, text);
            extra += (lines.length - 1) * lineHeight;
            if (isTitle && isNarrow) {
                set(this.controls, { y: y + extra + fontSize / 2 });
                extra += this.controlsHeight;
            }
        }
        return Math.round(this.layOutLegend(extra));
    }

    /** @param {number} extra as layOut() returns it, so far */
    layOutLegend(extra) {
        const { margin, textRoom, ruler, lineHeight } = this.page;
        let x = 0;

        for (const item of this.legend) {
            const caption = item[item.length - 1];
            const left = Number(item[0].getAttribute('x'));
            const width =
                Number(caption.getAttribute('x')) - left + ruler.measure(caption.textContent ?? '');

            if (x > 0 && x + width > textRoom) {
                x = 0;
                extra += lineHeight;
            }
            for (const element of item)
                set(element, { transform: `translate(${margin + x - left} ${extra})` });
            x += Math.ceil(width) + LEGEND_GAP;
        }
        return extra;
    }
}
