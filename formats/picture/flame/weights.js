// Weights with their unit, as weights.c writes them.
import { formatCount, formatDuration } from '../page/numbers.js';

export class Unit {
    /** @param {import('../page/data.js').PageData} data */
    constructor(data) {
        this.nanoseconds = data.setting('nanoseconds');
        this.divisor = data.setting('divisor');
        this.suffix = data.settings.unit ? ` ${data.settings.unit}` : '';
    }

    /** @param {number} weight */
    format(weight) {
        if (this.nanoseconds > 0)
            return formatDuration(Math.round(weight * this.nanoseconds / this.divisor));

        const decimals = String(this.divisor + weight % this.divisor).slice(1).replace(/0+$/, '');

        return formatCount(Math.floor(weight / this.divisor)) + (decimals && `.${decimals}`) +
            this.suffix;
    }

    /** @param {number} from @param {number} to */
    formatChange(from, to) {
        return (to > from ? '+' : to < from ? '-' : '') + this.format(Math.abs(to - from));
    }
}
