import { SyclError } from '@tsycl/runtime';
import type { Span, Spans } from './spans';
import type { Share } from './team';
import type { Use } from './uses';

export interface Write {
  readonly use: Use;
  readonly share: Share;
  readonly spans: Spans;
}

/** Throws if two chunks write the same byte. The writes are to one storage. */
export function refuseOverlaps(writes: readonly Write[]): void {
  const pieces: { span: Span; write: Write }[] = [];
  for (const write of writes) for (const span of write.spans) pieces.push({ span, write });
  let furthest: { span: Span; write: Write } | undefined;
  for (const piece of pieces.sort((a, b) => a.span.start - b.span.start)) {
    const overlaps = furthest && piece.span.start < furthest.span.end;
    if (overlaps && furthest!.write.share !== piece.write.share)
      throw overlapError(furthest!.write, piece.write, piece.span.start);
    if (!furthest || piece.span.end > furthest.span.end) furthest = piece;
  }
}

function overlapError(first: Write, second: Write, byte: number): SyclError {
  const { name, view, region } = second.use;
  const index = Math.floor((byte - region.start) / view.element.bytes);
  const subscripts = view.strides.map((stride, d) =>
    Math.floor((d > 0 ? index % view.strides[d - 1] : index) / stride),
  );
  const [a, b] = [first, second].map(({ share }) => `${share.start} to ${share.end - 1}`);
  const inferred = first.use.inferred || second.use.inferred;
  const advice = inferred
    ? 'If they never write the same element, give the accessor a range mapper that says so. If they do, use a reduction, or a queue on one device.'
    : 'The range mapper of an accessor that is written must give each chunk a region of its own.';
  return new SyclError(
    'accessor',
    `Two chunks of the kernel ${inferred ? 'may ' : ''}write the same region: those with the ids ${a} and ${b} both have ${name}[${subscripts.join('][')}]. ${advice}`,
  );
}
