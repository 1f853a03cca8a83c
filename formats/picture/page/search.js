// Finds the boxes whose names match a text, and steps through them.
import { NO_BOX } from './boxes.js';

/**
 * The text stands for itself if a name contains it, as a pasted `operator[]` should. Otherwise it
 * is a regular expression. Case matters only once a capital is typed.
 * @param {string[]} names @param {string} text
 * @returns {Uint8Array | undefined} 1 for each name that matches; nothing for a faulty expression
 */
function matchNames(names, text) {
    const flags = /(^|[^\\])[A-Z]/.test(text) ? '' : 'i';
    const test = (/** @type {RegExp} */ pattern) =>
        new Uint8Array(names.map((name) => Number(pattern.test(name))));

    try {
        const literal = test(new RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), flags));

        return literal.includes(1) ? literal : test(new RegExp(text, flags));
    } catch {
        return undefined;
    }
}

export class Search {
    /** @param {import('./boxes.js').Picture} picture @param {string} text */
    constructor(picture, text) {
        const { name, count } = picture.boxes;
        const names = text ? matchNames(picture.names.slice(0, picture.searchedNames), text) : [];

        this.picture = picture;
        this.text = text;
        this.isValid = names !== undefined;
        /** In the order of the boxes. */
        this.matches = /** @type {number[]} */ ([]);
        /** In the order of stepping, once that has begun. */
        this.steps = /** @type {number[]} */ ([]);
        this.position = -1;
        for (let box = 0; names?.length && box < count; box++)
            if (name[box] < names.length && names[name[box]])
                this.matches.push(box);
    }

    /** The next or previous match: by time, or else the widest first. @param {1 | -1} direction */
    step(direction) {
        const { boxes: { start, size }, isInTimeOrder } = this.picture;
        const count = this.matches.length;

        if (count === 0)
            return NO_BOX;
        if (this.position < 0) {
            this.steps = [...this.matches].sort((a, b) =>
                isInTimeOrder ? start[a] - start[b] : size[b] - size[a]);
            this.position = direction > 0 ? -1 : 0;
        }
        this.position = (this.position + direction + count) % count;
        return this.steps[this.position];
    }
}
