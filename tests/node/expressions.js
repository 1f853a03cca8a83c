// usage: node expressions.js MODULE
// Compares the pages' matcher with JavaScript's own, on seeded random expressions and texts.
'use strict';

const fs = require('node:fs');

const PARTS = ['a', 'b', 'A', '_', '.', '\\w', '\\W', '\\d', '\\b', '\\B', '\\.', '\\x61', '[ab]',
    '[^a]', '[\\]_]', '^', '$', '|', '*', '+', '?', '*?', '{2}', '{0,2}', '{1,}', '{', '}', ']', '(',
    '(', '(?:', '(?=', '(?!', '(?<=', '(?<!', '(?<n>', ')', ')', ')', ')', ')', ')'];
const CHARACTERS = [...'aaabbA_1. {]'];
let seed = 1;

/** @param {string[]} parts @param {number} most */
function randomText(parts, most) {
    const random = (/** @type {number} */ limit) => (seed = seed * 16807 % 2147483647) % limit;

    return Array.from({ length: random(most + 1) }, () => parts[random(parts.length)]).join('');
}

/** @param {string} source */
function isValid(source) {
    try {
        return Boolean(new RegExp(source));
    } catch {
        return false;
    }
}

/** @param {string} file */
async function main(file) {
    const { Expression } = await import(`data:text/javascript;base64,${fs.readFileSync(file, 'base64')}`);

    for (let tried = 0; tried < 20000;) {
        const source = randomText(PARTS, 8);
        const flags = tried % 2 ? 'i' : '';

        if (!isValid(source))
            continue;
        tried++;

        const [ours, theirs] = [new Expression(source, flags), new RegExp(source, flags)];

        for (const text of Array.from({ length: 8 }, () => randomText(CHARACTERS, 6)))
            if (ours.test(text) !== theirs.test(text))
                return `${theirs} differs on "${text}"`;
    }
    return 'no differences';
}

main(process.argv[2]).then(console.log);
