import { z } from 'zod';
import { Failure } from '../core/failure.ts';
import type { Signer } from '../core/signing.ts';
import type { Arguments } from './arguments.ts';

/** Issues and reads one tool's cursors. Each holds the first call's arguments and a position, so none is stored. */
export class Cursors {
  readonly #signer: Signer;
  readonly #tool: string;
  readonly #contents: z.ZodType<[Arguments, unknown]>;

  constructor(signer: Signer, tool: string, position: z.ZodType) {
    this.#signer = signer;
    this.#tool = tool;
    this.#contents = z.tuple([z.record(z.string(), z.unknown()), position]);
  }

  issue(args: Arguments, position: unknown): string {
    return this.#signer.sign(`cursor ${this.#tool}`, [args, position]);
  }

  read(cursor: unknown): { args: Arguments; position: unknown } {
    const signed = typeof cursor === 'string' && this.#signer.verify(`cursor ${this.#tool}`, cursor.trim());
    const contents = this.#contents.safeParse(signed);
    if (contents.success) return { args: contents.data[0], position: contents.data[1] };
    throw new Failure(
      'bad_input',
      `That cursor was altered, or did not come from ${this.#tool} on this server.`,
      `Pass the nextCursor of a ${this.#tool} result exactly as it came, or leave cursor out to start again.`,
    );
  }
}
