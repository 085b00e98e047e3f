// A third party's adapter: it wraps a built-in one, hides aspects, and prints each kernel it makes.
const { writeSync } = require('node:fs');
const { loadAdapter } = require('tsycl/adapter');

exports.createAdapter = (services) => {
  const inner = loadAdapter(process.env.WRAPPED_BACKEND, __dirname, services);
  const hidden = process.env.HIDDEN_ASPECTS.split(',');
  const overrides = {
    deviceGetInfo(params) {
      const info = inner.deviceGetInfo(params);
      return { ...info, aspects: info.aspects.filter((aspect) => !hidden.includes(aspect)) };
    },
    kernelCreate(params) {
      writeSync(1, `${params.name}\n`);
      return inner.kernelCreate(params);
    },
  };
  return new Proxy(inner, {
    get: (_, key) => overrides[key] ?? inner[key]?.bind?.(inner) ?? inner[key],
  });
};
