import { readFileSync } from 'node:fs';
import { crc32, deflateSync } from 'node:zlib';
import { PNG } from 'pngjs';
import * as sycl from 'tsycl';
import { filterPng } from '../examples/image-filter';
import { Project } from './support/project';

const [WIDTH, HEIGHT] = [24, 9];

function chunk(type: string, data: number[] | Buffer) {
  const body = Buffer.concat([Buffer.from(type), Buffer.from(data)]);
  const framed = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
  framed.writeUInt32BE(data.length);
  framed.writeUInt32BE(crc32(body), framed.length - 4);
  return framed;
}

/** A picture that looks black on the left and white on the right. */
function halves(
  colorType: number,
  depth: number,
  dark: number[],
  light: number[],
  extra: Buffer[] = [],
) {
  const row = [
    0,
    ...Array.from({ length: WIDTH }, (_, x) => (x < WIDTH / 2 ? dark : light)).flat(),
  ];
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', [0, 0, 0, WIDTH, 0, 0, 0, HEIGHT, depth, colorType, 0, 0, 0]),
    ...extra,
    chunk('IDAT', deflateSync(Buffer.from(Array(HEIGHT).fill(row).flat()))),
    chunk('IEND', []),
  ]);
}

test.each([
  ['8-bit grey', halves(0, 8, [0], [255])],
  ['16-bit grey', halves(0, 16, [0, 0], [255, 255])],
  ['8-bit colour', halves(2, 8, [0, 0, 0], [255, 255, 255])],
  ['palette', halves(3, 8, [1], [0], [chunk('PLTE', [255, 255, 255, 0, 0, 0])])],
  [
    'palette with transparency',
    halves(3, 8, [1], [0], [chunk('PLTE', [9, 9, 9, 0, 0, 0]), chunk('tRNS', [0])]),
  ],
  ['grey with alpha', halves(4, 8, [0, 255], [40, 0])],
  [
    '16-bit colour with alpha',
    halves(6, 16, [0, 0, 0, 0, 0, 0, 255, 255], [1, 2, 3, 4, 5, 6, 0, 0]),
  ],
])('the edge is found in a %s file', async (_, file) => {
  using project = new Project().write({ 'in.png': file });
  jest.spyOn(console, 'log').mockImplementation(() => {});
  await filterPng(new sycl.Queue(), project.file('in.png'), project.file('out.png'));
  const { data } = PNG.sync.read(readFileSync(project.file('out.png')));
  const middleRow = Array.from({ length: WIDTH }, (_, x) => data[(4 * WIDTH + x) * 4]);
  const half = [...Array(9).fill(0), 128, 255, 255];
  expect(middleRow).toEqual([...half, ...half.toReversed()]);
});

test('a file that is not a PNG is named', async () => {
  using project = new Project().write({ 'in.png': 'JFIF' });
  const filtering = filterPng(new sycl.Queue(), project.file('in.png'), project.file('out.png'));
  await expect(filtering).rejects.toThrow(/in.png is not a PNG file/);
});
