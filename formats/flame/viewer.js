// Zoom, search and details for a flame graph. The picture is complete without this script, which
// reads all it needs from the frames' attributes and never turns a name into markup.
(() => {
    'use strict';

    const SVG = 'http://www.w3.org/2000/svg';
    const HTML = 'http://www.w3.org/1999/xhtml';
    const PADDING = 4;
    const NOTE_GAP = 16;
    const NARROWEST_PAGE = 320;
    const HINT = 'Click a frame to zoom, / to search, Esc to reset';

    /**
     * @typedef {object} Frame
     * @property {SVGElement} group
     * @property {SVGRectElement} rect
     * @property {string} name
     * @property {number} depth
     * @property {number} start
     * @property {number} total
     * @property {Frame | undefined} parent
     * @property {boolean} inView whether it is the frame zoomed to, or one of its callees
     * @property {boolean} covered whether it, or a caller, matches the search
     */

    /** @param {string} selector @param {ParentNode} [within] */
    const find = (selector, within = document) =>
        /** @type {SVGSVGElement} */ (within.querySelector(selector));

    /**
     * @template {keyof HTMLElementTagNameMap} Tag
     * @param {Tag} tag
     */
    const createHtml = (tag) =>
        /** @type {HTMLElementTagNameMap[Tag]} */ (document.createElementNS(HTML, tag));

    /** @param {Element} element @param {Record<string, string | number>} attributes */
    function set(element, attributes) {
        for (const [name, value] of Object.entries(attributes))
            element.setAttribute(name, String(value));
    }

    const graph = find('#frames');
    const page = /** @type {SVGSVGElement} */ (graph.ownerSVGElement);
    const details = find('#details');
    const matched = find('#matched');
    const margin = Number(graph.dataset.margin);
    const fontSize = Number(page.getAttribute('font-size'));
    const height = Number(page.getAttribute('height'));
    const controls = document.createElementNS(SVG, 'foreignObject');
    const input = createHtml('input');
    const resetButton = createHtml('button');
    const ruler = /** @type {CanvasRenderingContext2D} */ (createHtml('canvas').getContext('2d'));
    const frames = readFrames();
    const frameOf = new Map(frames.map((frame) => [/** @type {Element} */ (frame.group), frame]));
    let width = Number(page.getAttribute('width'));
    /** @type {Frame | undefined} */
    let zoomed;

    /** Frames come depth first, so a parent is always before its children. */
    function readFrames() {
        /** @type {Frame[]} */
        const path = [];

        return Array.from(graph.querySelectorAll('g'), (group) => {
            const depth = Number(group.dataset.depth);

            path[depth] = {
                group,
                rect: /** @type {SVGRectElement} */ (group.querySelector('rect')),
                name: group.dataset.name ?? '',
                depth,
                start: Number(group.dataset.start),
                total: Number(group.dataset.total),
                parent: path[depth - 1],
                inView: true,
                covered: false,
            };
            return path[depth];
        });
    }

    /** @param {string} text */
    const measure = (text) => ruler.measureText(text).width;

    /** As much of the text as fits. @param {string} text @param {number} room */
    function fit(text, room) {
        if (text.length <= room && measure(text) <= room)
            return text;

        const characters = Array.from(text.slice(0, Math.max(room, 0)));
        const cut = (/** @type {number} */ count) => characters.slice(0, count).join('') + '\u2026';
        let fits = 0;

        for (let tooMany = characters.length; tooMany - fits > 1;) {
            const middle = (fits + tooMany) >> 1;

            if (measure(cut(middle)) <= room)
                fits = middle;
            else
                tooMany = middle;
        }
        return fits < 2 ? '' : cut(fits);
    }

    /** @param {Frame} frame @param {string} text @param {Record<string, string | number>} place */
    function addText(frame, text, place) {
        const element = document.createElementNS(SVG, 'text');
        const middle = Number(frame.rect.getAttribute('height')) / 2;
        const y = Number(frame.rect.getAttribute('y')) + Math.floor(middle + fontSize * 0.35);

        set(element, { ...place, y });
        element.textContent = text;
        frame.group.append(element);
    }

    /** @param {Frame} frame @param {number} left @param {number} right */
    function place(frame, left, right) {
        // Frames that are wide enough to have edges get them on whole pixels of the screen.
        const grid = right - left >= 5 ? devicePixelRatio : 100;
        const x = Math.round(left * grid) / grid;
        const full = Math.round(right * grid) / grid - x;
        const size = full - Math.min(full / 5, 1);
        const room = size - 2 * PADDING;
        const note = frame.group.dataset.note;

        set(frame.rect, { x, width: size });
        while (frame.rect.nextSibling)
            frame.rect.nextSibling.remove();
        if (room <= 0 || Number(frame.rect.getAttribute('height')) < fontSize)
            return;

        const label = fit(frame.name, room);

        if (label)
            addText(frame, label, { x: x + PADDING });
        if (note && label === frame.name && measure(label) + NOTE_GAP + measure(note) <= room)
            addText(frame, note, { x: x + PADDING + room, class: 'note' });
    }

    function draw() {
        const start = zoomed?.start ?? 0;
        const scale = (width - 2 * margin) / (zoomed?.total ?? Number(graph.dataset.extent));
        const callers = new Set();

        for (let caller = zoomed?.parent; caller; caller = caller.parent)
            callers.add(caller);
        for (const frame of frames) {
            const left = margin + (frame.start - start) * scale;

            frame.inView = !zoomed || frame === zoomed || Boolean(frame.parent?.inView);
            frame.group.classList.toggle('caller', callers.has(frame));
            frame.group.style.display = frame.inView || callers.has(frame) ? '' : 'none';
            if (frame.inView)
                place(frame, left, left + frame.total * scale);
            else if (callers.has(frame))
                place(frame, margin, width - margin);
        }
        resetButton.hidden = !zoomed;
    }

    /** @param {number} part @param {number} whole */
    const share = (part, whole) =>
        (whole > 0 ? Math.round(1000 * part / whole) / 10 : 0).toFixed(1);

    /**
     * Marks the matches, and says how much they cover. One inside another adds nothing.
     * @param {RegExp | undefined} pattern
     */
    function mark(pattern) {
        const whole = Number(graph.dataset.whole);
        let sum = 0;
        let sumInView = 0;
        let unsearched = 0;

        for (const frame of frames) {
            const matches = frame.depth > 0 && Boolean(pattern?.test(frame.name));
            const inherited = Boolean(frame.parent?.covered);

            frame.group.classList.toggle('match', matches);
            frame.covered = matches || inherited;
            if (frame.group.classList.contains('vanished'))
                continue;
            if (matches && !inherited)
                sum += frame.total;
            if (frame === zoomed ? frame.covered : frame.inView && matches && !inherited)
                sumInView += frame.total;
            if (!frame.covered)
                unsearched += Number(frame.group.dataset.undrawn ?? 0);
        }
        graph.classList.toggle('searching', Boolean(pattern));

        let text = `Matched: ${share(sum, whole)}%`;

        if (zoomed && !zoomed.group.classList.contains('vanished'))
            text += `, ${share(sumInView, zoomed.total)}% of this view`;
        if (share(unsearched, whole) !== '0.0')
            text += ` (${share(unsearched, whole)}% is too narrow to search)`;
        return pattern ? text : '';
    }

    function search() {
        let pattern;
        let invalid = false;

        try {
            // Case matters only once a capital is typed.
            if (input.value)
                pattern = new RegExp(input.value, /(^|[^\\])[A-Z]/.test(input.value) ? '' : 'i');
        } catch {
            invalid = true;
        }

        const result = mark(pattern);

        set(input, { 'aria-invalid': String(invalid) });
        matched.textContent = invalid ? 'Not a regular expression' : result;
        describe(undefined);
    }

    /** @param {Frame | undefined} frame */
    function describe(frame) {
        const room = width - 2 * margin - NOTE_GAP - measure(matched.textContent ?? '');
        let text = HINT;

        if (frame) {
            const numbers = find('title', frame.group).textContent?.slice(frame.name.length) ?? '';
            const named = `${graph.dataset.nameType} ${frame.name}`;

            text = fit(named, Math.max(room - measure(numbers), room / 3)) + numbers;
        }
        details.textContent = fit(text, room);
        details.classList.toggle('quiet', !frame);
    }

    /** @param {Frame | undefined} frame */
    function zoom(frame) {
        zoomed = frame?.depth === 0 && frame.start === 0 ? undefined : frame;
        draw();
        search();
    }

    /** Keeps the heading and the footer in sight when the graph is taller than the window. */
    function followScroll() {
        if (page.parentNode !== document)
            return;
        set(find('#heading'), { transform: `translate(0 ${Math.max(scrollY, 0)})` });
        set(find('#footer'), {
            transform: `translate(0 ${Math.min(scrollY + innerHeight - height, 0)})`,
        });
    }

    function showRoot() {
        if (page.parentNode === document)
            scrollTo(0, Number(frames[0].rect.getAttribute('y')) - innerHeight / 2);
    }

    function resize() {
        if (graph.dataset.fluid === '1') {
            set(page, { width: '100%' });
            page.removeAttribute('viewBox');
            width = Math.max(page.getBoundingClientRect().width, NARROWEST_PAGE);
        }

        const size = Math.min(fontSize * 28, width / 2);

        set(controls, { x: width - margin - size + 1, y: fontSize, width: size });
        set(matched, { x: width - margin });
        followScroll();
        zoom(zoomed);
    }

    function addControls() {
        const row = createHtml('div');

        set(row, { class: 'controls' });
        set(resetButton, { id: 'reset' });
        set(input, {
            id: 'search',
            placeholder: 'Search (regular expression)',
            'aria-label': 'Search',
            spellcheck: 'false',
        });
        set(controls, { height: fontSize * 2.5 + 6 });
        resetButton.textContent = 'Reset zoom';
        resetButton.addEventListener('click', () => zoom(undefined));
        input.addEventListener('input', search);
        row.append(resetButton, input);
        controls.append(row);
        find('#heading').append(controls);
    }

    /** @param {KeyboardEvent} event */
    function onKey(event) {
        const typing = event.target === input;
        const asksToSearch =
            event.ctrlKey || event.metaKey ? event.key === 'f' : event.key === '/' && !typing;

        if (event.key === 'Escape') {
            input.value = '';
            input.blur();
            zoom(typing ? zoomed : undefined);
        } else if (asksToSearch) {
            event.preventDefault();
            input.focus({ preventScroll: true });
            input.select();
        }
    }

    /** @param {Event} event */
    const frameAt = (event) =>
        frameOf.get(/** @type {Element} */ (event.target).closest('g') ?? graph);

    ruler.font = `${fontSize}px ${getComputedStyle(page).fontFamily}`;
    graph.classList.add('live');
    graph.addEventListener('click', (event) => {
        zoom(frameAt(event));
        describe(frameAt(event));
    });
    graph.addEventListener('mouseover', (event) => describe(frameAt(event)));
    graph.addEventListener('mouseout', () => describe(undefined));
    addEventListener('keydown', onKey);
    addEventListener('resize', resize);
    addEventListener('scroll', followScroll);
    addControls();
    resize();
    addEventListener('load', showRoot);
})();
