// The time axis. axis.c keeps the same rules.
import { add, byId } from '../page/dom.js';

/** In units of the font's size. */
const TICK_SPACING = 7;
const LABEL_WIDTH = 5;

/**
 * In the unit that suits the last time, with the decimals that the step needs.
 * @param {number} time @param {number} step @param {number} last
 */
export function formatTime(time, step, last) {
    const power = Math.min(Math.floor(Math.log10(Math.max(last, 1)) / 3), 3);
    const decimals = Math.max(3 * power - Math.floor(Math.log10(Math.max(step, 1))), 0);

    return `${(time / 1000 ** power).toFixed(decimals)} ${['ns', 'us', 'ms', 's'][power]}`;
}

/**
 * @param {import('../page/page.js').Page} page
 * @param {ParentNode} layer
 * @param {number} origin
 */
export function drawAxis(page, layer, origin) {
    const last = origin + page.to;
    const perPixel = (page.to - page.from) / page.room;
    const characters = formatTime(last, perPixel * TICK_SPACING * page.fontSize, last).length;
    const least = perPixel * Math.max(TICK_SPACING, 0.8 * characters) * page.fontSize;
    let step = 1;
    let d = '';

    for (let i = 0; step < least; i++)
        step *= i % 3 === 1 ? 2.5 : 2;
    byId('axis').replaceChildren();
    for (let i = 0; i <= (page.to - page.from) / step; i++) {
        const time = (Math.ceil((origin + page.from) / step) + i) * step;
        const x = Math.floor(page.x(time - origin));

        if (time <= last)
            d += `M${x}.5 ${page.top}V${page.bottom}`;
        if (time <= last && x + LABEL_WIDTH * page.fontSize <= page.width)
            add(byId('axis'), 'text', { class: 'quiet', x, y: page.top - page.fontSize / 2 },
                formatTime(time, step, last));
    }
    add(layer, 'path', { class: 'grid', d });
}
