// Numbers as people read them, in the forms of common/base/units.h.

export const DOT = ' \u00b7 ';

/** Past 2^53 the last digits are lost, which a tilde says. @param {number} count */
export function formatCount(count) {
    const digits = BigInt(count).toString().replace(/\B(?=(...)+$)/g, ',');

    return count > Number.MAX_SAFE_INTEGER ? `~${digits}` : digits;
}

/** @param {number} count @param {string} plural @param {string} [singular] */
export function formatCounted(count, plural, singular = plural.slice(0, -1)) {
    return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}

/** @param {number} nanoseconds */
export function formatDuration(nanoseconds) {
    if (nanoseconds < 1000)
        return `${nanoseconds} ns`;
    for (let i = 0; i < 9; i++) {
        const digits = Math.round(nanoseconds / 10 ** i);
        const decimals = 3 - i % 3;
        const unit = ['us', 'ms', 's'][Math.floor(i / 3)];

        if (digits < 10000)
            return `${(digits / 10 ** decimals).toFixed(decimals)} ${unit}`;
    }
    return `${Math.round(nanoseconds / 1e9)} s`;
}

/** @param {number} part @param {number} whole */
export function formatShare(part, whole) {
    return `${(whole > 0 ? Math.round(1000 * part / whole) / 10 : 0).toFixed(1)}%`;
}
