import type { z } from 'zod';
import type { RequestBudget } from './limits/request-budget.ts';
import { GraphFailure } from './failure.ts';
import type { QueryFallbacks } from './onenote/query-fallbacks.ts';
import type { Gate, GateRequest } from './limits/gate.ts';
import { decode, type Batch } from './replies.ts';
import type { Reply } from './transport.ts';

/** The most rows that OneNote sends at once. */
export const BATCH = 100;
export const TOP = `$top=${BATCH}`;

/** Reads through the gate, all under one budget or none. */
export class Reads {
  readonly fallbacks: QueryFallbacks;
  readonly #gate: Gate;
  readonly #budget: RequestBudget | undefined;

  constructor(gate: Gate, budget: RequestBudget | undefined) {
    this.fallbacks = gate.fallbacks;
    this.#gate = gate;
    this.#budget = budget;
  }

  get isBackground(): boolean {
    return this.#budget !== undefined;
  }

  send(request: Omit<GateRequest, 'kind'>, kind: 'read' | 'download' = 'read'): Promise<Reply> {
    return this.#gate.send({ ...request, kind }, this.#budget);
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return decode(await this.send({ path }), schema);
  }

  /** Every row of a list, or a failure. */
  async all<Row extends { id: string }>(path: string, query: string, schema: Batch<Row>): Promise<Row[]> {
    return distinct((await Array.fromAsync(this.batches(path, query, schema))).flat());
  }

  /** A list after its first `skip` rows. With `$top` OneNote sends no `nextLink`, so a full batch means that there may be more. */
  async *batches<Row extends { id: string }>(
    path: string,
    query: string,
    schema: Batch<Row>,
    skip = 0,
  ): AsyncGenerator<Row[]> {
    const after = (rows: number): string => `${path}?${query}${rows > 0 ? `&$skip=${rows}` : ''}`;
    const seen = new Set<string>();
    let received = skip;
    for (let next = after(skip); ;) {
      const { value, '@odata.nextLink': link } = await this.get(next, schema);
      const isLast = !link && value.length !== BATCH;
      if (!isLast && next !== after(skip) && value.every(({ id }) => seen.has(id))) throw repeatsItself();
      yield value;
      if (isLast) return;
      for (const { id } of value) seen.add(id);
      received += value.length;
      next = link ? this.#gate.base.relative(link) : after(received);
    }
  }
}

/** A row comes twice if the list shifts between two batches. */
export const distinct = <Row extends { id: string }>(rows: Row[]): Row[] => [
  ...new Map(rows.map((row) => [row.id, row])).values(),
];

const repeatsItself = (): GraphFailure =>
  new GraphFailure([
    'unavailable',
    'OneNote sent the same rows again instead of the next ones, so the list cannot be completed.',
    'Try again in a few minutes.',
  ]);
