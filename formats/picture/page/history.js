// Keeps a view in the browser's history. The address has what a link needs, and the entry's state
// has the rest.
import { readAddress, writeAddress } from './address.js';

/** Milliseconds without a move that end a pan, a zoom or a scroll. */
const PAUSE = 200;

/** @typedef {{picture: string, selected: number, scope?: import('./search.js').Scope}} EntryState */

export class ViewHistory {
    /** @param {import('./view.js').View} view */
    constructor(view) {
        const { boxes, extent, names } = view.picture;

        this.view = view;
        /** The file may have been made again before a reload, and then its boxes are others. */
        this.signature = [boxes.count, extent, names.length].join();
        this.timer = 0;
        /** Of a save that is yet to be made. */
        this.pending = /** @type {{isNewEntry: boolean} | undefined} */ (undefined);
    }

    cancel() {
        clearTimeout(this.timer);
        this.pending = undefined;
    }

    read() {
        const state = /** @type {EntryState | null} */ (history.state);

        this.cancel();
        return {
            ...readAddress(this.view.picture),
            state: state?.picture === this.signature ? state : undefined,
        };
    }

    /** @param {boolean} isNewEntry */
    save(isNewEntry) {
        const { picture, page, zoomed, selected, search, isWhole } = this.view;

        isNewEntry ||= this.pending?.isNewEntry ?? false;
        this.cancel();
        writeAddress(picture, {
            zoomed, range: isWhole ? undefined : [page.from, page.to], place: page.place,
            text: search.text,
        }, { picture: this.signature, selected, scope: search.scope }, isNewEntry);
    }

    /** Browsers limit how often the history changes. @param {boolean} isNewEntry */
    saveSoon(isNewEntry) {
        clearTimeout(this.timer);
        this.pending = { isNewEntry: isNewEntry || (this.pending?.isNewEntry ?? false) };
        this.timer = window.setTimeout(() => this.save(false), PAUSE);
    }

    /** Before a change that makes a new entry, so that Back leads to the view as it is now. */
    flush() {
        if (this.pending)
            this.save(false);
    }

    /** The same before one move of a pan, whose earlier moves belong to the new entry too. */
    flushScroll() {
        if (!this.pending?.isNewEntry)
            this.flush();
    }
}
