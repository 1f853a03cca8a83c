// The view, as it is kept in the page's address:
//
//     #z=all;main;work@2    the box zoomed to, by the names that lead to it; @2 for the second
//     #x=1500,2500          or else the part of the axis that is in view
//     #y=360                how many pixels the page is scrolled away from its first row
//     #s=text               the search, which may also come as ?s=text
import { NO_BOX } from './boxes.js';

/** @typedef {import('./boxes.js').Picture} Picture */
/** @typedef {{zoomed: number, range?: [number, number], place: number, text: string}} Address */

/** @param {Picture} picture @param {number} parent @param {string} name */
function childrenNamed({ boxes, names }, parent, name) {
    return boxes.children(parent).filter((box) => names[boxes.name[box]] === name);
}

/** @param {Picture} picture @param {number} box */
function pathTo(picture, box) {
    const steps = [];

    for (; box !== NO_BOX; box = picture.boxes.parent[box]) {
        const name = picture.names[picture.boxes.name[box]];
        const place = childrenNamed(picture, picture.boxes.parent[box], name).indexOf(box) + 1;

        steps.push(encodeURIComponent(name) + (place > 1 ? `@${place}` : ''));
    }
    return steps.reverse().join(';');
}

/** @param {Picture} picture @param {string} path */
function followPath(picture, path) {
    let box = NO_BOX;

    for (const step of path.split(';')) {
        const [name, place = '1'] = step.split('@');

        box = childrenNamed(picture, box, decodeURIComponent(name))[Number(place) - 1] ?? NO_BOX;
        if (box === NO_BOX)
            break;
    }
    return box;
}

/** A value, still encoded. @param {string} part of the address @param {string} key */
function valueIn(part, key) {
    const items = part.slice(1).split('&');

    return items.find((item) => item.startsWith(`${key}=`))?.slice(key.length + 1);
}

/** What is stale or garbled gives the whole picture. @param {Picture} picture @returns {Address} */
export function readAddress(picture) {
    const [from, to] = (valueIn(location.hash, 'x') ?? '').split(',').map(Number);
    const path = valueIn(location.hash, 'z');
    const text = valueIn(location.hash, 's') ?? valueIn(location.search, 's') ?? '';

    try {
        return {
            zoomed: path ? followPath(picture, path) : NO_BOX,
            range: from >= 0 && from < to && to <= picture.extent ? [from, to] : undefined,
            place: Math.max(Number(valueIn(location.hash, 'y')) || 0, 0),
            text: decodeURIComponent(text),
        };
    } catch {
        return { zoomed: NO_BOX, place: 0, text: '' };
    }
}

/**
 * @param {Picture} picture @param {Address} address
 * @param {object} state what the history keeps besides, for Back and a reload
 * @param {boolean} isNewEntry
 */
export function writeAddress(picture, { zoomed, range, place, text }, state, isNewEntry) {
    const items = [];
    const url = new URL(location.href);

    if (zoomed !== NO_BOX)
        items.push(`z=${pathTo(picture, zoomed)}`);
    else if (range)
        items.push(`x=${Math.floor(range[0])},${Math.ceil(range[1])}`);
    if (place > 0)
        items.push(`y=${place}`);
    if (text || valueIn(location.search, 's'))
        items.push(`s=${encodeURIComponent(text)}`);
    url.hash = items.join('&');
    history[isNewEntry && url.href !== location.href ? 'pushState' : 'replaceState'](state, '', url);
}
