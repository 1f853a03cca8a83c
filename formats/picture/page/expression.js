// JavaScript's regular expressions, matched without backtracking. The browser's own matcher takes
// exponential time on some that are easy to type, and cannot be interrupted. It still checks the
// syntax, and tests single characters.

/**
 * A state of the automaton. It takes a character, or tests its place, or does neither, and then
 * leads to all of `next`.
 * @typedef {object} State
 * @property {State[]} next
 * @property {(code: number) => boolean} [takes]
 * @property {(text: string, place: number) => boolean} [holds]
 * @property {number} visit the last step that reached it
 */
/** A parsed expression makes its states, given the one that follows them. */
/** @typedef {(next: State) => State} Piece */

const MOST_STATES = 1000;
const TOKEN = new RegExp([
    /\\(?:x[\da-f]{2}|u[\da-f]{4}|c[a-z]|k<|[^])/, /\[(?:\\[^]|[^\]\\])*\]/,
    /\((?:\?(?::|<?[=!]|<[^>]*>|))?/, /(?:[*+?]|\{\d+(?:,\d*)?\})\??/, /[^]/,
].map((part) => part.source).join('|'), 'gi');

export class Expression {
    /**
     * Throws a SyntaxError, or a RangeError with the reason why a valid one cannot be used.
     * @param {string} source @param {string} flags
     */
    constructor(source, flags) {
        this.flags = new RegExp(source, flags).flags;
        this.tokens = Array.from(source.match(TOKEN) ?? []).reverse();
        this.states = 0;
        this.steps = 0;
        this.end = this.state([]);
        this.start = this.parseChoice()(this.end);
    }

    /** @param {State[]} next @param {State['takes']} [takes] @param {State['holds']} [holds] */
    state(next, takes, holds) {
        if (++this.states > MOST_STATES)
            throw new RangeError('the expression is too large');
        return /** @type {State} */ ({ next, takes, holds, visit: 0 });
    }

    /** Up to and including a closing parenthesis, or to the end. @returns {Piece} */
    parseChoice() {
        const choices = /** @type {Piece[][]} */ ([[]]);

        for (let token; (token = this.tokens.pop()) && token !== ')';) {
            const pieces = choices[choices.length - 1];

            if (token === '|')
                choices.push([]);
            else if (/^([*+?]|\{\d)/.test(token))
                pieces.push(this.repeated(/** @type {Piece} */ (pieces.pop()), token));
            else
                pieces.push(this.parseAtom(token));
        }
        return (next) => this.state(choices.map((pieces) =>
            pieces.reduceRight((rest, piece) => piece(rest), next)));
    }

    /** @param {string} token @returns {Piece} */
    parseAtom(token) {
        if (/^(\\[1-9]|\\k<|\(\?)$/.test(token))
            throw new RangeError('back-references and flags are not supported');
        if (/^\(\?<?[=!]$/.test(token))
            return this.lookaround(this.parseChoice(), token);
        if (token[0] === '(')
            return this.parseChoice();

        const pattern = new RegExp(token, `${this.flags}y`);
        const holds = (/** @type {string} */ text, /** @type {number} */ place) => {
            pattern.lastIndex = place;
            return pattern.test(text);
        };
        const known = /** @type {boolean[]} */ ([]);

        if (/^([$^]|\\[bB])$/.test(token))
            return (next) => this.state([next], undefined, holds);
        return (next) =>
            this.state([next], (code) => known[code] ??= holds(String.fromCharCode(code), 0));
    }

    /** Its result at each place of a text is kept. @param {Piece} piece @param {string} token */
    lookaround(piece, token) {
        const isBehind = token.includes('<');
        const start = piece(this.end);
        let known = { text: '', results: /** @type {boolean[]} */ ([]) };
        const holds = (/** @type {string} */ text, /** @type {number} */ place) => {
            if (known.text !== text)
                known = { text, results: [] };
            known.results[place] ??= isBehind ?
                this.run(start, text, 0, true, place) : this.run(start, text, place, false);
            return known.results[place] === token.endsWith('=');
        };

        return (/** @type {State} */ next) => this.state([next], undefined, holds);
    }

    /** @param {Piece} piece @param {string} token @returns {Piece} */
    repeated(piece, token) {
        const bounds = { '*': '0,', '+': '1,', '?': '0,1' }[token[0]] ?? token.replace(/[{}?]/g, '');
        const [least, most = least] = bounds.split(',').map((bound) => Number(bound || Infinity));

        return (next) => {
            let rest = next;

            if (most === Infinity) {
                rest = this.state([next]);
                rest.next.push(piece(rest));
            }
            for (let i = least; i < most && most < Infinity; i++)
                rest = this.state([piece(rest), next]);
            for (let i = 0; i < least; i++)
                rest = piece(rest);
            return rest;
        };
    }

    /**
     * Follows every way through the states at once.
     * @param {State} start @param {string} text @param {number} from
     * @param {boolean} mayStartLater @param {number} [to] where the match must end
     */
    run(start, text, from, mayStartLater, to) {
        let reached = [start];

        for (let place = from; place <= (to ?? text.length) && reached.length > 0; place++) {
            const following = mayStartLater ? [start] : [];
            const step = ++this.steps;

            for (let state; (state = reached.pop());) {
                if (state === this.end && place === (to ?? place))
                    return true;
                if (state.visit === step)
                    continue;
                state.visit = step;
                if (state.takes) {
                    if (place < text.length && state.takes(text.charCodeAt(place)))
                        following.push(state.next[0]);
                } else if (!state.holds || state.holds(text, place)) {
                    for (const next of state.next)
                        reached.push(next);
                }
            }
            reached = following;
        }
        return false;
    }

    /** @param {string} text */
    test(text) {
        return this.run(this.start, text, 0, true);
    }
}
