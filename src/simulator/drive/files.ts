import type { Account } from '../onenote/account.ts';
import type { Ref } from '../onenote/directory.ts';
import { CID, guidFrom } from '../onenote/ids.ts';
import { linksOf } from '../onenote/links.ts';
import { rootOf, type Parent, type Root, type Section } from '../onenote/tree.ts';
import { sectionFile, type IdRule } from '../section-file/section-file.ts';
import { workItemId, type NotebookItem } from './items.ts';

/** Ways in which one section's file goes wrong. Each lasts until `reset`. */
export interface FileQuirks {
  /** Reported in place of a plausible size. */
  size?: number;
  /** A stale name, without `.one`. */
  name?: string;
  /** The drive has no file for the section. */
  missing?: boolean;
  /** The connection breaks halfway, the answer is a 503 with an HTML body, or the bytes are damaged. */
  fault?: 'dropped' | 'unavailable' | 'corrupt';
  /** About so many bytes of pictures that only the file has. */
  padding?: number;
}

/** `state` holds everything that the file is made from, to compare by identity. */
interface Version {
  state: unknown[];
  version: number;
  modified: number;
}

/** A listing should not have to write every file, so sizes are estimates. */
const BYTES_A_PAGE = 8000;

/** The account's notebooks as folders and files, which follow every change to it. */
export class NotebookFiles {
  idRule: IdRule = true;
  /** Whether the GUID in a work account's Graph ids is the unique id of the file or folder. */
  uniqueIdsMatch = true;
  protected readonly account: Account;
  readonly #quirks = new Map<Section, FileQuirks>();
  readonly #frozen = new Map<Section, { bytes: Buffer; version?: Version }>();
  readonly #versions = new WeakMap<Section, Version>();
  readonly #strays = new Map<Parent, string[]>();
  /** By item id, for every item that has been shown. Each gives the item as it is now. */
  readonly #shown = new Map<string, { owner: Parent | Section; current: () => NotebookItem }>();

  constructor(account: Account) {
    this.account = account;
  }

  set(ref: Ref<Section>, quirks: FileQuirks): void {
    const section = this.account.section(ref);
    this.#quirks.set(section, { ...this.#quirks.get(section), ...quirks });
  }

  reset(ref: Ref<Section>): void {
    this.#quirks.delete(this.account.section(ref));
  }

  /** Makes the file lag behind the API: its bytes, and its metadata unless `bytesOnly`, stay until the result is called. */
  freeze(ref: Ref<Section>, { bytesOnly = false } = {}): () => void {
    const section = this.account.section(ref);
    const bytes = this.bytesOf(section);
    this.#frozen.set(section, bytesOnly ? { bytes } : { bytes, version: this.#versionOf(section) });
    return () => void this.#frozen.delete(section);
  }

  /** Puts a file that the API does not show in a notebook or section group. */
  addStrayFile(ref: Ref<Parent>, name: string): void {
    const parent = this.account.parent(ref);
    this.#strays.set(parent, [...(this.#strays.get(parent) ?? []), name]);
  }

  /** What a download gives now. */
  bytesOf(ref: Ref<Section>): Buffer {
    const section = this.account.section(ref);
    const { padding, fault } = this.quirksOf(section);
    const bytes = this.#frozen.get(section)?.bytes ?? sectionFile(section, { idRule: this.idRule, padding });
    return fault === 'corrupt' ? Buffer.from(bytes).fill(0xa5, 200) : bytes;
  }

  protected quirksOf(section: Section): FileQuirks {
    return this.#quirks.get(section) ?? {};
  }

  /** `section` is set for a section's file. Ids of a personal account can be known without a listing. */
  protected find(itemId: string): { item: NotebookItem; section?: Section } | undefined {
    const named = this.account.byId(`0-${itemId}`);
    if (named && named.type !== 'page') this.itemOf(named);
    const { owner, current } = this.#shown.get(itemId) ?? {};
    const item = owner && this.account.byId(owner.id) && current?.();
    if (!item || item.id !== itemId) return undefined;
    if (owner.type !== 'section') return { item };
    return this.quirksOf(owner).missing ? undefined : { item, section: owner };
  }

  protected itemOf(owner: Parent | Section): NotebookItem {
    return this.#show(owner, () => {
      const root = rootOf(owner);
      const key = owner.id.slice(2);
      const personal = this.account.kind === 'personal';
      const guid = !personal && this.uniqueIdsMatch ? key : guidFrom(`file ${key}`);
      const identity = { id: personal ? key : workItemId(root, guid), guid, root };
      return {
        ...identity,
        ...(owner.type === 'section' ? this.#fileFacts(owner) : this.#folderFacts(owner)),
      };
    });
  }

  #fileFacts(section: Section) {
    const {
      name = section.name,
      padding = 0,
      size = padding + BYTES_A_PAGE * section.pages.length,
    } = this.quirksOf(section);
    const { version, modified } = this.#versionOf(section);
    return { name: `${name}.one`, size, version, modified };
  }

  #folderFacts(parent: Parent) {
    const isNotebook = parent.type === 'notebook';
    const children = () => [
      ...['Open Notebook.onetoc2', ...(this.#strays.get(parent) ?? [])].map((name) =>
        this.#extra(parent, name),
      ),
      ...(isNotebook ? [this.#extra(parent, 'OneNote_RecycleBin', ['OneNote_DeletedPages.one'])] : []),
      ...[...parent.groups, ...parent.sections.filter((section) => !this.quirksOf(section).missing)].map(
        (child) => this.itemOf(child),
      ),
    ];
    const notebookUrl = isNotebook ? linksOf(parent).web : undefined;
    return { name: parent.name, size: 0, version: 1, modified: parent.modified, notebookUrl, children };
  }

  /** A file that is no section of the account or, with `contents`, such a folder. */
  #extra(parent: Parent, name: string, contents?: string[]): NotebookItem {
    const guid = guidFrom(`${parent.id} ${name}`);
    const root = rootOf(parent);
    const children = contents && (() => contents.map((each) => this.#extra(parent, each)));
    const id = this.#extraId(root, guid);
    return this.#show(parent, () => ({
      id,
      guid,
      name,
      root,
      size: 4096,
      version: 1,
      modified: parent.created,
      children,
    }));
  }

  #extraId(root: Root, guid: string): string {
    return this.account.kind === 'personal' ? `${CID}!s${guid.replaceAll('-', '')}` : workItemId(root, guid);
  }

  #show(owner: Parent | Section, current: () => NotebookItem): NotebookItem {
    const item = current();
    this.#shown.set(item.id, { owner, current });
    return item;
  }

  #versionOf(section: Section): Version {
    const frozen = this.#frozen.get(section)?.version;
    if (frozen) return frozen;
    const { modified, encrypted, pages } = section;
    const ofPages = pages.flatMap((page) => Object.values(page));
    const state = [modified, encrypted, this.quirksOf(section).padding, ...ofPages];
    const last = this.#versions.get(section);
    if (last?.state.length === state.length && last.state.every((value, index) => value === state[index]))
      return last;
    const next = { state, version: (last?.version ?? 0) + 1, modified };
    this.#versions.set(section, next);
    return next;
  }
}
