import { Queue } from '@tsycl/sycl';
import { checkOptions, commandsOf, distributeWith, ensure, show } from '@tsycl/sycl/internal';
import { Splitter } from './splitter';
import { Team, type Counters } from './team';

const MAX_RANKS = 2 ** 20;

/** The job that a `DryRunQueue` plans for. */
export interface DryRunOptions {
  /** Each has one device. */
  ranks: number;
  /** Each rank's share of every range. By default they are equal. */
  weights?: readonly number[];
}

/**
 * Plans commands as a job of many ranks would, and counts memory and traffic. It allocates no part
 * and runs no kernel, so what the program reads back is not what it computed.
 */
export class DryRunQueue extends Queue {
  readonly #team: Team;

  constructor(options: DryRunOptions) {
    checkOptions(options, { ranks: 'any', weights: 'any' }, 'a dry run');
    const { ranks, weights } = options;
    ensure(
      Number.isInteger(ranks) && ranks >= 1 && ranks <= MAX_RANKS,
      () => `The option ranks must be a whole number from 1 to ${MAX_RANKS}, not ${show(ranks)}.`,
    );
    super();
    this.#team = new Team(ranks, [], weights);
    distributeWith(this, new Splitter(this.#team, commandsOf(this)));
  }

  /** For each rank, as of the commands submitted so far. */
  counters(): Counters[] {
    return this.#team.workers.map(({ counters }) => ({ ...counters }));
  }
}
