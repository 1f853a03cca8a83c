// The program of the manual's recipe for node: main calls render, which calls checksum.

/** @param {number} count */
function checksum(count) {
    let total = 0;
    for (let i = 0; i < count; i++) total = (total * 31 + i) % 65521;
    return total;
}

function render() {
    return checksum(100000) + 1;
}

function main() {
    let sum = 0;
    for (let i = 0; i < 1000; i++) sum += render();
    return sum;
}

process.exitCode = main() > 0 ? 0 : 1;
