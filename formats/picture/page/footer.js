// What the footer says: the details of a box, the result of a search, and hints.
import { NO_BOX } from './boxes.js';
import { DOT, formatCount, formatCounted } from './numbers.js';

const HINTS = [
    ['Click or Enter zooms', 'arrows select', '/ searches', 'Esc resets'].join(DOT),
    ['Drag or A and D pan', 'Ctrl-wheel or W and S zoom'].join(DOT),
];

/** A sum over all matches is too slow to repeat at each move of the pointer. */
let lastSum = { matches: /** @type {number[]} */ ([]), zoomed: NO_BOX, text: '' };

/** @param {import('./view.js').View} view */
function searchSummary({ search: { matches, position, fault, remark }, picture, zoomed }) {
    const place = position < 0 ? '' : `${formatCount(position + 1)} of `;

    if (lastSum.matches !== matches || lastSum.zoomed !== zoomed)
        lastSum = { matches, zoomed, text: picture.summarise(matches, zoomed) };
    return fault ?? place + formatCounted(matches.length, 'matches', 'match') + lastSum.text +
        (remark ? DOT + remark : '');
}

/** What more there is to see from this box. @param {import('./view.js').View} view @param {number} box */
function hintFor(view, box) {
    const hidden = view.hiddenAt(box);
    const count = hidden.length > 0 && formatCounted(hidden.length, view.picture.contents(box));

    if (hidden.includes(box))
        return `${count} share this pixel: a click or L lists them`;
    if (count)
        return `Too narrow to see: ${count} in it, which L lists`;
    return view.causeOf(box) === NO_BOX ? '' : 'C goes to the task that woke it';
}

/** @param {import('./view.js').View} view */
export function footerParts(view) {
    const { picture, described: box } = view;
    const isSearching = view.search.text.trim() !== '';
    const hint = hintFor(view, box);

    return {
        details: {
            text: box === NO_BOX ? HINTS[0] :
                `${picture.nameType} ${picture.label(box)} (${picture.figures(box)})`.trim(),
            isQuiet: box === NO_BOX,
        },
        matched: {
            text: isSearching ? searchSummary(view) + (hint && DOT + hint) : hint || HINTS[1],
            isQuiet: !isSearching && !hint,
        },
    };
}
