// Making elements. Text only ever goes in as text, so a name is never taken for markup.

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

    /** As much of the text as fits. @param {string} text @param {number} room */
    fit(text, room) {
        if (text.length <= room && this.measure(text) <= room)
            return text;

        const characters = Array.from(text.slice(0, Math.max(room, 0)));
        const cut = (/** @type {number} */ count) => characters.slice(0, count).join('') + '\u2026';
        let fits = 0;

        for (let tooMany = characters.length; tooMany - fits > 1;) {
            const middle = (fits + tooMany) >> 1;

            if (this.measure(cut(middle)) <= room)
                fits = middle;
            else
                tooMany = middle;
        }
        return fits < 2 ? '' : cut(fits);
    }
}
