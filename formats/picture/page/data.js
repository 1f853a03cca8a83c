// Reads the page's data, whose form is in data.h.
import { byId } from './dom.js';

const MARKS = ['', 'kernel', 'JIT', 'inlined', 'waker'];
const DIGIT_ZERO = '?'.charCodeAt(0);

export class PageData {
    constructor() {
        this.settings = byId('data').dataset;
        this.names = (byId('data').textContent ?? '').split('\n').slice(0, -1);
        this.digits = new TextEncoder().encode(byId('numbers').textContent ?? '');
        this.position = 0;
        this.looks = this.names.map(() => this.next());
    }

    /** The next number. */
    next() {
        let number = 0;

        for (let place = 1; ; place *= 32) {
            const digit = this.digits[this.position++] - DIGIT_ZERO;

            number += (digit & 31) * place;
            if (!(digit & 32))
                return number;
        }
    }

    /** @param {string} key */
    setting(key) {
        return Number(this.settings[key]);
    }

    /** @param {number} name */
    colour(name) {
        return this.looks[name] & 0xffffff;
    }

    /** @param {number} name */
    mark(name) {
        return MARKS[this.looks[name] >> 24] ?? '';
    }
}
