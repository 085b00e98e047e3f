// Prints how long the translation of a kernel takes as it grows. Run it after `npm run build`.
const { KernelCompiler } = require('../dist');

const SIZES = [1250, 2500, 5000, 10000];

/** Line k of each style of kernel. */
const STYLES = {
  'straight line': (k) => `const v${k + 1} = v${k} * 0.5 + a[(i + ${k}) % n];`,
  integers: (k) => `const v${k + 1} = (v${k} * 31 + ${k}) % 1009; whole[i] ^= v${k + 1};`,
  branches: (k) => `let v${k + 1} = v${k}; if (a[i] > ${k}) v${k + 1} += 1; else s -= 0.5;`,
  'early returns': (k) => `const v${k + 1} = v${k} + 1; if (a[i] === v${k}) return;`,
  loops: (k) => `let v${k + 1} = v${k}; for (let j = 0; j < n; j++) v${k + 1} += a[j];`,
  helpers: (k) => `const v${k + 1} = helper({ x: v${k}, y: a[i] }).x;`,
  'late values': (k) => `var v${k + 1}; v${k + 1} = a[i] > ${k} ? v${k} : s;`,
  'one long loop': (k) => `v${k} = v${k + 1};`,
  barriers: (k) => `const v${k + 1} = v${k} + a[i]; item.barrier();`,
};

function kernelOf(style, lines) {
  const body = Array.from({ length: lines }, (_, k) => STYLES[style](k)).join('\n');
  const names = Array.from({ length: lines }, (_, k) => `v${k + 1} = ${k + 1 < lines ? 0 : 0.5}`);
  const looped = `let ${names.join()}; for (let j = 0; j < n; j++) { ${body} } s = v0;`;
  const source = `return (item) => {
    const i = item.globalId();
    let v0 = i, s = 0;
    ${style === 'one long loop' ? looped : body}
    a[i] = v${lines} + s;
  }`;
  const helper = ({ x, y }) => (x > y ? { x: y, y: x } : { x: x + y, y });
  const make = new Function('a', 'whole', 'n', 'helper', source);
  return make(new Float32Array(64), new Int32Array(64), 64, helper);
}

function millisecondsFor(format, fn) {
  const target = {
    format,
    computeUnits: 8,
    localMemoryBytes: 2 ** 16,
    hasF64: true,
    maxWorkGroupSize: 256,
  };
  const shape = { dimensions: 1, localRange: [8] };
  const request = { fn, args: [], reductions: [], shape, range: [64], boundsChecks: true };
  const before = process.cpuUsage();
  new KernelCompiler(target).bind(request).compile('none');
  return Math.round(process.cpuUsage(before).user / 1000);
}

const [format = 'c', ...styles] = process.argv.slice(2);
console.log(`Processor milliseconds to make ${format} from ${SIZES.join(', ')} lines`);
for (const style of styles.length > 0 ? styles : Object.keys(STYLES)) {
  const times = SIZES.map((lines) => millisecondsFor(format, kernelOf(style, lines)));
  console.log(style.padEnd(16), ...times.map((time) => String(time).padStart(7)));
}
