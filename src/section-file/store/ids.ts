import { tooMuch } from '../failures.ts';
import type { Cursor } from './cursor.ts';

/** A GUID and a number n. It is held as one number, since a page of ink has tens of thousands. 0 is null. */
export type Id = number;

const MAX_GUIDS = 2 ** 21;
export const GUID_BYTES = 16;

/** An id that is only a GUID has n = 0. */
export const withNumber = (id: Id, n: number): Id => n * MAX_GUIDS + (id % MAX_GUIDS);
export const numberOf = (id: Id): number => Math.floor(id / MAX_GUIDS);

/** A GUID's first three fields are stored backwards, so this turns either order of its bytes into the other. */
function swapFields(bytes: Buffer): Buffer {
  bytes.subarray(0, 4).reverse();
  bytes.subarray(4, 8).swap16();
  return bytes;
}

export const guidText = (stored: Uint8Array): string =>
  swapFields(Buffer.from(stored))
    .toString('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

export const storedGuid = (text: string): Buffer => swapFields(Buffer.from(text.replaceAll('-', ''), 'hex'));

/** Numbers the GUIDs of one file as they are met. */
export class Ids {
  readonly #guids = ['\0'.repeat(GUID_BYTES)];
  readonly #indexes = new Map([[this.#guids[0]!, 0]]);

  readGuid(cursor: Cursor): Id {
    return this.#intern(cursor.bytes.toString('latin1', cursor.skip(GUID_BYTES), cursor.at));
  }

  /** A GUID and a u32. */
  read(cursor: Cursor): Id {
    return withNumber(this.readGuid(cursor), cursor.u32());
  }

  of(guid: string, n: number): Id {
    return withNumber(this.#intern(storedGuid(guid).toString('latin1')), n);
  }

  parts(id: Id): { guid: string; n: number } {
    return { guid: guidText(Buffer.from(this.#guids[id % MAX_GUIDS]!, 'latin1')), n: numberOf(id) };
  }

  #intern(guid: string): Id {
    let index = this.#indexes.get(guid);
    if (index === undefined) {
      if (this.#guids.length === MAX_GUIDS) throw tooMuch('The section');
      index = this.#guids.push(guid) - 1;
      this.#indexes.set(guid, index);
    }
    return index;
  }
}
