import { Nvrtc } from '@tsycl/adapter-cuda';
import { checkCodeObject } from '../dist/code-object';
import { demangle, parametersOfProbe, SIGNATURE_PROBE } from '../dist/mangling';
import { describeNvrtc } from './describe-nvrtc';

const PARAMETERS =
  '(const float *a, Pair pair, const float *__restrict__ b, Pair *pairs, unsigned *c, long long n, double x)';
const EXPECTED = [
  { kind: 'memory', type: 'f32', readOnly: true },
  { kind: 'value' },
  { kind: 'memory', type: 'f32', readOnly: true },
  { kind: 'memory', readOnly: false },
  { kind: 'memory', type: 'u32', readOnly: false },
  { kind: 'value', type: 'i64' },
  { kind: 'value', type: 'f64' },
];
const PAIR = 'struct Pair { int x, y; };';

describeNvrtc((nvrtc: Nvrtc) => {
  test("a C++ kernel's symbol gives its name and parameters", () => {
    const symbol = nvrtc.symbolOf('add', `${PAIR} __global__ void add${PARAMETERS} {}`, 90, []);
    expect(demangle(symbol)).toEqual({ name: 'add', parameters: EXPECTED });
  });

  test('the probe gives the parameters of an extern "C" kernel', () => {
    const source = `${PAIR} extern "C" __global__ void add${PARAMETERS} {}\n${SIGNATURE_PROBE}`;
    expect(
      parametersOfProbe(nvrtc.symbolOf('tsycl_signature<decltype(add)>', source, 90, [])),
    ).toEqual(EXPECTED);
  });

  test('a cubin that is cut anywhere never reaches the driver', () => {
    const cubin = nvrtc.compile('extern "C" __global__ void nothing() {}', 90);
    expect(checkCodeObject(cubin).format).toBe('cubin');
    for (const length of [10, 64, cubin.length >> 1, cubin.length - 1]) {
      expect(() => checkCodeObject(cubin.subarray(0, length))).toThrow(/cut short/);
    }
  });
});
