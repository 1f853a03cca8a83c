// Making elements. Text only ever goes in as text, so a name is never taken for markup.
import { DOT } from './numbers.js';

/** @typedef {Record<string, string | number>} Attributes */

/** @param {string} id */
export function byId(id) {
    return /** @type {SVGSVGElement} */ (document.querySelector(`#${id}`));
}

/** @param {Element} element @param {Attributes} attributes */
export function set(element, attributes) {
    for (const name in attributes)
        element.setAttribute(name, String(attributes[name]));
}

/** @param {ParentNode} parent @param {string} tag @param {Attributes} attributes */
export function add(parent, tag, attributes, text = '') {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);

    set(element, attributes);
    element.textContent = text;
    parent.append(element);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 */
export function createHtml(tag, attributes, text = '') {
    const element = document.createElementNS('http://www.w3.org/1999/xhtml', tag);

    set(element, attributes);
    element.textContent = text;
    return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/** Measures text in one font. */
export class Ruler {
    /** @param {Element} element whose font it is */
    constructor(element) {
        const style = getComputedStyle(element);

        this.context = /** @type {CanvasRenderingContext2D} */ (
            createHtml('canvas', {}).getContext('2d'));
        this.context.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    }

    /** @param {string} text */
    measure(text) {
        return this.context.measureText(text).width;
    }

    /** Its longest start that fits. @param {string} text @param {number} room */
    start(text, room, ending = '') {
        const characters = Array.from(text.slice(0, Math.max(room, 0)));
        let fits = 0;

        for (let tooMany = characters.length + 1; tooMany - fits > 1;) {
            const middle = (fits + tooMany) >> 1;

            if (this.measure(characters.slice(0, middle).join('') + ending) <= room)
                fits = middle;
            else
                tooMany = middle;
        }
        return characters.slice(0, fits).join('');
    }

    /** @param {string} text @param {number} room */
    fits(text, room) {
        return text.length <= room && this.measure(text) <= room;
    }

    /** As much of the text as fits. @param {string} text @param {number} room */
    fit(text, room) {
        if (this.fits(text, room))
            return text;

        const start = this.start(text, room, '\u2026');

        return start.length < 2 ? '' : `${start}\u2026`;
    }

    /**
     * Breaks between items if it can, or else between words. The last line may be cut.
     * @param {string} text @param {number} room @param {number} most
     */
    wrap(text, room, most) {
        const lines = [];

        while (lines.length + 1 < most && !this.fits(text, room)) {
            const start = this.start(text, room);
            // A number stays with its unit.
            const ends = [start.lastIndexOf(DOT) + DOT.length, start.match(/^.*\D /)?.[0].length ?? 0];
            const length = ends.find((end) => end > Math.max(start.length / 3, 2)) ?? start.length;

            lines.push(text.slice(0, length));
            text = text.slice(length);
        }
        return [...lines, this.fit(text, room)];
    }
}

/**
 * Fills a text element that has an x.
 * @param {Element} element @param {string[]} lines @param {number} y @param {number} lineHeight
 */
export function setLines(element, lines, y, lineHeight) {
    set(element, { y });
    element.textContent = lines[0];
    for (const line of lines.slice(1))
        add(element, 'tspan', { x: element.getAttribute('x') ?? 0, dy: lineHeight }, line);
}
