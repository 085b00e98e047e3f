/** The rounds of a collective that follow the one in which the ranks agree on it. All are on bytes. */
import type { Element, TypedArray } from '@tsycl/compiler';
import type { Move } from '@tsycl/distributed';
import { combineInto, type Combiner } from '@tsycl/sycl/internal';
import { COLLECTIVE_TAG, INLINE_BYTES, PIECE_BYTES, piecesOf, type Channel } from './channel';
import type { Transport } from './transport';

/** Gives every rank's bytes in order. They are equally many, and few. */
export function allgather(
  channel: Channel,
  label: string,
): (own: Uint8Array) => Promise<Uint8Array> {
  const { transport } = channel;
  const run = channel.collective<Uint8Array>(label);
  return (own) =>
    run(inlinePart(own), async (inline) => {
      const all = new Uint8Array(own.length * transport.size);
      if (own.length > INLINE_BYTES) await transport.allgather(own, all);
      else inline.forEach((bytes, rank) => all.set(bytes, rank * own.length));
      return all;
    });
}

export function broadcast(channel: Channel, label: string, root: number): Move {
  const run = channel.collective<void>(label);
  return (bytes) =>
    run(inlinePart(bytes), async (inline) => {
      if (bytes.length <= INLINE_BYTES) return bytes.set(inline[root]);
      for (const piece of piecesOf(bytes)) await channel.transport.broadcast(piece, root);
    });
}

/**
 * Each rank combines one stripe of every rank's data, in the order of the ranks, and shares it.
 * MPI's own operators differ from a kernel's on NaN, take no function, and promise no order.
 */
export function allreduce(
  channel: Channel,
  label: string,
  element: Element,
  combiner: Combiner,
): Move {
  const { transport } = channel;
  const run = channel.collective<void>(label);
  const elementsOf = ({ buffer, byteOffset, length }: Uint8Array): TypedArray =>
    new element.Array(buffer, byteOffset, length / element.bytes);
  const combined = ([first, ...others]: Uint8Array[]): Uint8Array => {
    for (const other of others) combineInto(elementsOf(first), elementsOf(other), combiner);
    return first;
  };
  return (bytes) =>
    run(inlinePart(bytes), async (inline) => {
      if (bytes.length <= INLINE_BYTES) return bytes.set(combined(inline));
      for (const piece of piecesOf(bytes, PIECE_BYTES / 8))
        await reduceInStripes(transport, piece, element, combined);
    });
}

async function reduceInStripes(
  transport: Transport,
  piece: Uint8Array,
  { bytes }: Element,
  combined: (stripes: Uint8Array[]) => Uint8Array,
): Promise<void> {
  const { rank, size } = transport;
  const stripeBytes = Math.ceil(piece.length / bytes / size) * bytes;
  const [padded, stripes] = [0, 1].map(() => new Uint8Array(stripeBytes * size));
  padded.set(piece);
  await transport.alltoall(padded, stripes);
  const used = Math.max(piece.length - rank * stripeBytes, 0);
  combined([...piecesOf(stripes, stripeBytes)].map((stripe) => stripe.subarray(0, used)));
  await transport.allgather(stripes.subarray(0, stripeBytes), padded);
  piece.set(padded.subarray(0, piece.length));
}

/** On the root, gives every rank's bytes in order, however many each has. */
export function gather(
  channel: Channel,
  label: string,
  root: number,
): (own: Uint8Array) => Promise<Uint8Array | undefined> {
  const { transport } = channel;
  const run = channel.collective<Uint8Array | undefined>(label);
  return (own) =>
    run(new Uint8Array(Float64Array.of(own.length).buffer), async (inline) => {
      if (transport.rank !== root) {
        for (const piece of piecesOf(own)) await transport.send(piece, root, COLLECTIVE_TAG);
        return undefined;
      }
      const sizes = inline.map(
        ({ buffer, byteOffset }) => new Float64Array(buffer, byteOffset, 1)[0],
      );
      const all = new Uint8Array(sizes.reduce((total, size) => total + size));
      let end = 0;
      const take = async (size: number, rank: number): Promise<void> => {
        const place = all.subarray(end, (end += size));
        if (rank === root) place.set(own);
        else
          for (const piece of piecesOf(place)) await transport.receive(piece, rank, COLLECTIVE_TAG);
      };
      await Promise.all(sizes.map(take));
      return all;
    });
}

function inlinePart(bytes: Uint8Array): Uint8Array {
  return bytes.length <= INLINE_BYTES ? bytes : new Uint8Array(0);
}
