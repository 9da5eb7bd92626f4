import { z } from 'zod';
import type { Allowance } from './allowance.ts';
import { GraphFailure } from './failure.ts';
import type { Forms } from './forms.ts';
import type { Gate, GateRequest } from './gate.ts';
import { decode } from './replies.ts';
import type { Reply } from './transport.ts';

/** The most rows that OneNote sends at once. */
export const BATCH = 100;
export const TOP = `$top=${BATCH}`;

type Batch<Row> = z.ZodType<{ value: Row[]; '@odata.nextLink'?: string | null }>;

export const batchOf = <Row>(row: z.ZodType<Row>): Batch<Row> =>
  z.object({ value: z.array(row), '@odata.nextLink': z.string().nullish() });

/** Reads through the gate, all under one allowance or none. */
export class Reads {
  readonly forms: Forms;
  readonly #gate: Gate;
  readonly #allowance: Allowance | undefined;

  constructor(gate: Gate, allowance: Allowance | undefined) {
    this.forms = gate.forms;
    this.#gate = gate;
    this.#allowance = allowance;
  }

  get isBackground(): boolean {
    return this.#allowance !== undefined;
  }

  send(request: Omit<GateRequest, 'kind'>, kind: 'read' | 'download' = 'read'): Promise<Reply> {
    return this.#gate.send({ ...request, kind }, this.#allowance);
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return decode(await this.send({ path }), schema);
  }

  /** Every row of a list, or a failure. With `$top` OneNote sends no `nextLink`, so a full batch means "ask on". */
  async all<Row extends { id: string }>(path: string, query: string, schema: Batch<Row>): Promise<Row[]> {
    const first = `${path}?${query}`;
    const rows = new Map<string, Row>();
    let received = 0;
    for (let next = first; ;) {
      const { value, '@odata.nextLink': link } = await this.get(next, schema);
      const known = rows.size;
      for (const row of value) rows.set(row.id, row);
      received += value.length;
      if (!link && value.length !== BATCH) return [...rows.values()];
      if (rows.size === known && next !== first) throw repeatsItself();
      next = link ? this.#gate.base.relative(link) : `${first}&$skip=${received}`;
    }
  }
}

const repeatsItself = (): GraphFailure =>
  new GraphFailure([
    'unavailable',
    'OneNote sent the same rows again instead of the next ones, so the list cannot be completed.',
    'Try again in a few minutes.',
  ]);
