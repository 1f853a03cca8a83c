// A list of boxes that hide each other, or are too narrow to see, from which one can be chosen.
import { add, createHtml } from './dom.js';
import { formatCount, formatCounted } from './numbers.js';

const MOST_LISTED = 2000;
/** In units of the font's size. */
const LIST_WIDTH = 60;

export class BoxList {
    /**
     * It opens above or below the first box's row, wherever there is more room.
     * @param {import('./page.js').Page} page
     * @param {number[]} boxes
     * @param {(box: number) => void} choose
     */
    constructor(page, boxes, choose) {
        const { picture } = page;
        const width = Math.min(LIST_WIDTH * page.fontSize, page.textRoom);
        const x = Math.min(page.x(picture.boxes.start[boxes[0]]), page.margin + page.textRoom - width);
        const y = page.y(picture.boxes.row[boxes[0]]);
        const above = y - page.scrolled;
        const below = Math.min(page.windowHeight - above, Number(page.svg.getAttribute('height')) - y) -
            page.rowHeight;
        const list = createHtml('div', { id: 'list', role: 'dialog', 'aria-label': 'Hidden boxes' });

        list.append(createHtml('p', {}, formatCounted(boxes.length, picture.contents(boxes[0])) +
            (boxes.length > MOST_LISTED ? `, of which the first ${formatCount(MOST_LISTED)}` : '')));
        this.buttons = boxes.slice(0, MOST_LISTED).map((box) => {
            const button = createHtml('button', {}, `${picture.label(box)} (${picture.figures(box)})`);

            button.addEventListener('click', () => choose(box));
            return list.appendChild(button);
        });
        this.element = add(page.svg, 'foreignObject', {
            class: below >= above ? 'below' : 'above', x: Math.max(x, page.margin), width,
            y: below >= above ? y + page.rowHeight : page.scrolled + 4,
            height: Math.max(above, below) - 4,
        });
        this.element.appendChild(createHtml('div', { class: 'holder' })).append(list);
        this.buttons[0].focus({ preventScroll: true });
    }

    /** @param {1 | -1} direction */
    moveFocus(direction) {
        const index = this.buttons.findIndex((button) => button === document.activeElement);

        this.buttons[index + direction]?.focus();
    }

    close() {
        this.element.remove();
    }
}
