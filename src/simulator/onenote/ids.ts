import { hash } from 'node:crypto';

export type AccountKind = 'work' | 'personal';

/** The id of a personal account's drive. */
export const CID = '5A3C9E71B204D68F';

const hexFrom = (seed: string): string => hash('md5', seed);

export const guidFrom = (seed: string): string =>
  hexFrom(seed).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

export const looksLikeId = (text: string): boolean =>
  /^[01]-([\da-f]{32}!\d+-)?([\da-f]{16}!(\d+|s[\da-f]{32})|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$/i.test(
    text,
  );

/** Issues ids in the shapes of one kind of account. The same steps give the same ids in every run. */
export class Ids {
  readonly #kind: AccountKind;
  #issued = 100;

  constructor(kind: AccountKind) {
    this.#kind = kind;
  }

  guid(): string {
    return guidFrom(`guid ${this.#issued++}`);
  }

  /** For a notebook, section group or section. */
  container(): string {
    if (this.#kind === 'work') return `1-${this.guid()}`;
    const serial = this.#issued++;
    return `0-${CID}!${serial % 3 === 0 ? `s${hexFrom(`item ${serial}`)}` : serial}`;
  }

  /** For a page or resource. It ends in the id of its section. */
  inside(sectionId: string): string {
    const serial = this.#issued++;
    return `${sectionId.slice(0, 2)}${hexFrom(`part ${serial}`)}!${1 + (serial % 90)}-${sectionId.slice(2)}`;
  }
}
