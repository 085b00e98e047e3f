// `npm start` draws the Mandelbrot set; `npm start -- photo.png out.png` filters a picture.
import { resolve } from 'node:path';
import * as sycl from 'tsycl';
import { filterPng } from './image-filter';
import { raceMandelbrot } from './mandelbrot';

async function main(args: string[]): Promise<void> {
  if (args.length !== 0 && args.length !== 2)
    throw new Error('Usage: npm start [-- photo.png out.png]');
  const { device } = new sycl.Queue();
  const q = new sycl.Queue({ device, precision: device.has('fp64') ? undefined : 'f32' });
  console.log(`Device: ${sycl.explainDefaultDevice()}\n`);
  if (args.length === 0) return raceMandelbrot(q);
  // npm runs scripts in the package's folder, and says in INIT_CWD where it was called.
  const [input, output] = args.map((path) => resolve(process.env.INIT_CWD ?? '.', path));
  await filterPng(q, input, output);
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
