import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Inspector } from '../capture/inspector';
import { spanLocator } from '../capture/locate';
import type { Span } from '../ir/nodes';
import type { BoundKernel } from '../kernel-compiler';
import type { InstrumentedImage } from './instrumentation';

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** Functions with the same text share an image, wherever they are written. */
const mapped = new WeakMap<InstrumentedImage, Map<string, InstrumentedImage>>();

/** The image with a source map, through which a debugger shows and stops in the user's files. */
export function withSourceMap(image: InstrumentedImage, kernel: BoundKernel): InstrumentedImage {
  if (!image.instrumentation) return image;
  const place = JSON.stringify(
    Inspector.shared.internalProperty(kernel.request.fn, '[[FunctionLocation]]'),
  );
  const byPlace = mapped.get(image) ?? new Map<string, InstrumentedImage>();
  mapped.set(image, byPlace);
  if (!byPlace.has(place)) {
    const map = JSON.stringify(sourceMap(image.instrumentation.lines, kernel.values));
    const url = `data:application/json;base64,${Buffer.from(map).toString('base64')}`;
    byPlace.set(place, { ...image, source: `${image.source}//# sourceMappingURL=${url}\n` });
  }
  return byPlace.get(place)!;
}

function sourceMap(lines: ReadonlyMap<number, Span>, values: readonly unknown[]): object {
  const locateSpan = spanLocator(values);
  const contents = new Map<string, string>();
  const segments: string[] = [];
  let previous = [0, 0, 0];
  for (const [generatedLine, span] of lines) {
    const { file, text, line, column } = locateSpan(span);
    contents.set(file, text);
    const position = [[...contents.keys()].indexOf(file), line - 1, column - 1];
    segments[generatedLine] = [0, ...position.map((at, k) => at - previous[k])].map(vlq).join('');
    previous = position;
  }
  return {
    version: 3,
    names: [],
    sources: [...contents.keys()].map((file) => (isAbsolute(file) ? pathToFileURL(file) : file)),
    sourcesContent: [...contents.values()],
    mappings: segments.join(';'),
  };
}

function vlq(value: number): string {
  let text = '';
  let rest = Math.abs(value) * 2 + Number(value < 0);
  for (; rest > 31; rest >>= 5) text += BASE64[(rest & 31) | 32];
  return text + BASE64[rest];
}
