// Makes V8 reuse the addresses of freed code; run it with node --expose-gc.
// first() calls only functions named alphaN, and second() only those named betaN.

/** @param {string} name */
function run(name) {
    const body = 'let s = 0; for (let j = 0; j < n; j++) s = (s * 31 + j) | 0; return s;';
    const made = new Function(`return function ${name}(n) { ${body} }`)();

    for (let i = 0; i < 60; i++)
        made(50000);
}

/** @param {string} prefix */
function churn(prefix) {
    for (let i = 0; i < 60; i++) {
        run(prefix + i);
        if (i % 10 === 9)
            globalThis.gc?.();
    }
}

function first() {
    churn('alpha');
}

function second() {
    churn('beta');
}

first();
second();
