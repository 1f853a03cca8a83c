// Finds the boxes whose names match a text, and steps through them.
import { NO_BOX } from './boxes.js';
import { Expression } from './expression.js';

/** What is in view along the axis. @typedef {{from: number, to: number, zoomed: number}} Scope */

const SPECIAL = /[$()*+.?[\\\]^{|}]/g;

/**
 * The text stands for itself if a name contains it, as a pasted `operator[]` should. Otherwise it
 * is a regular expression. Case matters only once a capital is typed.
 * @param {string[]} names @param {string} text
 * @returns {{found: boolean[], remark?: string, fault?: string}}
 */
function matchNames(names, text) {
    const flags = /(^|[^\\])[A-Z]/.test(text) ? '' : 'i';
    const escaped = text.replace(SPECIAL, '\\$&');
    const literal = new RegExp(escaped, flags);
    const found = names.map((name) => literal.test(name));
    const isLiteral = found.includes(true);

    if (escaped === text)
        return { found };
    try {
        const expression = new Expression(text, flags);

        if (!isLiteral)
            return { found: names.map((name) => expression.test(name)) };
        // Characters such as the dot of a pasted name are no sign that an expression was meant.
        return /[*+?|^$]/.test(text) && names.some((name, i) => !found[i] && expression.test(name)) ?
            { found, remark: `taken as text, which a name contains; (${text}) is the expression` } :
            { found };
    } catch (error) {
        const reason = error instanceof RangeError ? error.message : 'not a regular expression';

        return { found, fault: isLiteral ? undefined : `No match, and ${reason}` };
    }
}

export class Search {
    /** @param {import('./boxes.js').Picture} picture @param {string} text */
    constructor(picture, text) {
        const { name, count } = picture.boxes;
        const { found, remark, fault } = text.trim() ?
            matchNames(picture.names.slice(0, picture.searchedNames), text.trim()) : { found: [] };

        this.picture = picture;
        this.text = text;
        this.remark = remark;
        this.fault = fault;
        /** In the order of the boxes. */
        this.marked = /** @type {number[]} */ ([]);
        for (let box = 0; found.length > 0 && box < count; box++)
            if (name[box] < found.length && found[name[box]])
                this.marked.push(box);
        /** The same, without the boxes that repeat others. */
        this.matches = this.marked.filter((box) => !picture.isRepeated?.(box));
        /** In the order of stepping, once that has begun, and what was in view then. */
        this.steps = /** @type {number[]} */ ([]);
        this.scope = /** @type {Scope | undefined} */ (undefined);
        this.position = -1;
    }

    /** @param {number} box @param {Scope} scope */
    isWithin(box, { from, to, zoomed }) {
        const { boxes, isInTimeOrder } = this.picture;

        return zoomed !== NO_BOX && !isInTimeOrder ?
            boxes.holds(zoomed, box) : boxes.overlaps(box, from, to);
    }

    /**
     * Puts the matches in the scope first. Otherwise they go by time, or else the widest first.
     * @param {Scope} scope @param {number} current the box to step from, if it is a match
     */
    order(scope, current) {
        const { boxes: { start, size }, isInTimeOrder } = this.picture;
        const rank = (/** @type {number} */ box) =>
            this.isWithin(box, scope) ? 0 : isInTimeOrder && start[box] < scope.from ? 2 : 1;

        this.scope = scope;
        this.steps = [...this.matches].sort((a, b) =>
            rank(a) - rank(b) || (isInTimeOrder ? start[a] - start[b] : size[b] - size[a]));
        this.position = this.steps.indexOf(current);
    }

    /** The next or previous match, after order(). @param {1 | -1} direction */
    step(direction) {
        const { scope, steps } = this;

        if (this.position < 0 && direction < 0)
            this.position = steps.filter((box) => scope && this.isWithin(box, scope)).length;
        this.position = (this.position + direction + steps.length) % steps.length;
        return steps[this.position];
    }
}
