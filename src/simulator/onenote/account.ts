import { DAY, SECOND, type Clock } from '../../core/clock.ts';
import { Directory, type KnownSite, type Ref } from './directory.ts';
import { withTitle } from './html/page-html.ts';
import { Ids, type AccountKind } from './ids.ts';
import type { AccountLiteral, PageLiteral } from './literal.ts';
import { PageContents, type ContentChange } from './page-contents.ts';
import { Lag, Quirks } from './quirks.ts';
import {
  notebookOf,
  reported,
  type Item,
  type Notebook,
  type Page,
  type Parent,
  type Root,
  type Section,
  type SectionGroup,
  type Stale,
} from './tree.ts';

const wholeSecond = (time: number | string): number => Math.floor(new Date(time).getTime() / SECOND) * SECOND;

function remove<T>(list: T[], item: T): void {
  list.splice(list.indexOf(item), 1);
}

/**
 * Someone's notebooks. The methods do what a person does in OneNote's own apps, at the clock's present time, with
 * the effects on ids and stamps that Graph shows. A change to a page moves its section's stamp, never its notebook's.
 */
export class Account extends Directory {
  readonly kind: AccountKind;
  readonly clock: Clock;
  readonly lag = new Lag();
  readonly quirks = new Quirks();
  readonly contents: PageContents;
  readonly #ids: Ids;

  constructor(
    literal: AccountLiteral,
    options: { origin: string; kind: AccountKind; clock: Clock; sites: KnownSite[] },
  ) {
    super(options.kind, options.sites);
    this.kind = options.kind;
    this.clock = options.clock;
    this.#ids = new Ids(options.kind);
    this.contents = new PageContents(options.origin, this.#ids);

    const founded = this.#now() - 7 * DAY;
    let stamp = founded;
    for (const [path, pages] of Object.entries(literal)) {
      if (path.endsWith('/')) this.#parentAt(path.slice(0, -1), founded);
      else {
        const section = this.#sectionAt(path, founded);
        const stamps = pages.map((page) => this.#newPage(section, page, (stamp += SECOND)).modified);
        if (stamps.length > 0) section.modified = Math.max(...stamps);
        section.created = Math.min(founded, ...section.pages.map((page) => page.created));
      }
    }
  }

  /** Adds a notebook (`Trips`) or section group (`Trips/2027`), and whatever is missing above it. */
  addFolder(path: string): Parent {
    return this.#parentAt(path, this.#now());
  }

  /** Adds a section, and whatever is missing above it. */
  addSection(path: string, pages: (string | PageLiteral)[] = []): Section {
    const section = this.#sectionAt(path, this.#now());
    for (const page of pages) this.addPage(section, page);
    return section;
  }

  renameSection(ref: Ref<Section>, name: string): void {
    const section = this.section(ref);
    section.staleName = this.#stale(section.name, section.staleName, this.lag.renames);
    section.name = name;
  }

  /** Inside its notebook every id stays. In another, the section gets a new id and its pages' ids a new ending. */
  moveSection(ref: Ref<Section>, to: Ref<Parent>): Section {
    const section = this.section(ref);
    const parent = this.parent(to);
    if (notebookOf(parent) !== notebookOf(section)) {
      const oldEnding = section.id.slice(2);
      const newEnding = this.#ids.container().slice(2);
      for (const item of [section, ...section.pages]) {
        this.items.delete(item.id);
        item.id = item.id.slice(0, -oldEnding.length) + newEnding;
        this.items.set(item.id, item);
      }
    }
    remove(section.parent.sections, section);
    parent.sections.push(section);
    section.parent = parent;
    return section;
  }

  /** Puts a password on the section, or with `false` takes it off. */
  encryptSection(ref: Ref<Section>, encrypted = true): void {
    const section = this.section(ref);
    section.encrypted = encrypted;
    section.modified = this.#now();
  }

  deleteSection(ref: Ref<Section>): void {
    const section = this.section(ref);
    remove(section.parent.sections, section);
    this.#forget(section);
  }

  /** Deletes a notebook or section group with all that it holds. */
  deleteFolder(ref: Ref<Parent>): void {
    const folder = this.parent(ref);
    remove<Parent>(folder.type === 'notebook' ? folder.root.notebooks : folder.parent.groups, folder);
    this.#forget(folder);
  }

  addPage(to: Ref<Section>, literal: string | PageLiteral): Page {
    const page = this.#newPage(this.section(to), literal, this.#now());
    page.unlistedUntil = this.clock.now() + this.lag.newPages;
    page.unservedUntil = this.clock.now() + this.lag.newContent;
    page.untitledUntil = this.clock.now() + this.lag.newTitles;
    page.parent.modified = this.#now();
    return page;
  }

  /**
   * Changes what is given and keeps the rest: `{ append: '<p>More</p>' }`, `{ body }`, `{ title }`, or `{ inkml }`
   * for an edit of the ink alone. With `keepStamp` only the section's stamp shows it.
   */
  editPage(ref: Ref<Page>, edit: ContentChange & { title?: string; keepStamp?: boolean }): Page {
    const page = this.page(ref);
    page.staleHtml = this.#stale(page.html(), page.staleHtml, this.lag.edits);
    this.contents.change(page, edit);
    if (edit.title !== undefined) {
      const html = withTitle(page.html(), edit.title);
      page.staleTitle = this.#stale(page.title, page.staleTitle, this.lag.renames);
      page.title = edit.title;
      page.html = () => html;
    }
    page.edited = this.#now();
    if (!edit.keepStamp && !this.quirks.pageStampsStay) page.modified = this.#now();
    page.parent.modified = this.#now();
    return page;
  }

  renamePage(ref: Ref<Page>, title: string): Page {
    return this.editPage(ref, { title });
  }

  /** The copy keeps the original's stamps and shares none of its ids. */
  copyPage(ref: Ref<Page>, to: Ref<Section>): Page {
    const original = this.page(ref);
    const { title, created, modified } = original;
    const copy = this.addPage(to, { title, created, modified });
    this.contents.copy(original, copy);
    return copy;
  }

  /** Returns the page in its new place, under a wholly new id and with its old stamps. */
  movePage(ref: Ref<Page>, to: Ref<Section>): Page {
    const page = this.page(ref);
    const moved = this.copyPage(page, to);
    this.deletePage(page);
    return moved;
  }

  deletePage(ref: Ref<Page>): void {
    const page = this.page(ref);
    remove(page.parent.pages, page);
    page.parent.ghosts.push({ page, until: this.clock.now() + this.lag.deletedPages });
    page.parent.modified = this.#now();
    this.#forget(page);
  }

  #now(): number {
    return wholeSecond(this.clock.now());
  }

  #stale(current: string, stale: Stale | undefined, lag: number): Stale {
    const now = this.clock.now();
    return { value: reported(current, stale, now), until: now + lag };
  }

  #entity(at: number): { id: string; created: number; modified: number } {
    return { id: this.#ids.container(), created: at, modified: at };
  }

  #keep<T extends Item>(siblings: T[], item: T): T {
    siblings.push(item);
    this.items.set(item.id, item);
    return item;
  }

  #forget(item: Item): void {
    this.items.delete(item.id);
    if (item.type === 'page') return;
    const children = item.type === 'section' ? item.pages : [...item.sections, ...item.groups];
    for (const child of children) this.#forget(child);
  }

  #parentAt(path: string, at: number): Parent {
    const [, label = '', names = ''] = /^(?:((?:site|group):[^/]+)\/)?(.*)$/s.exec(path) ?? [];
    const [notebookName = '', ...groupNames] = names.split('/');
    return groupNames.reduce<Parent>(
      (parent, name) =>
        parent.groups.find((group) => group.name === name) ?? this.#newGroup(parent, name, at),
      this.#notebookIn(this.root(label), notebookName, at),
    );
  }

  #notebookIn(root: Root, name: string, at: number): Notebook {
    const known = root.notebooks.find((notebook) => notebook.name === name);
    if (known) return known;
    const userRole = root.type === 'user' ? 'Owner' : 'Contributor';
    const folder = { ...this.#entity(at), name, sections: [], groups: [] };
    return this.#keep(root.notebooks, { ...folder, type: 'notebook', root, userRole });
  }

  #newGroup(parent: Parent, name: string, at: number): SectionGroup {
    const folder = { ...this.#entity(at), name, sections: [], groups: [] };
    return this.#keep(parent.groups, { ...folder, type: 'sectionGroup', parent });
  }

  #sectionAt(path: string, at: number): Section {
    const slash = path.lastIndexOf('/');
    if (slash < 0) throw new Error(`A section's path begins with its notebook, unlike ${path}.`);
    const parent = this.#parentAt(path.slice(0, slash), at);
    const name = path.slice(slash + 1);
    const section = { ...this.#entity(at), name, parent, linkGuid: this.#ids.guid(), pages: [], ghosts: [] };
    return this.#keep(parent.sections, { ...section, type: 'section' });
  }

  #newPage(parent: Section, given: string | PageLiteral, at: number): Page {
    const literal = typeof given === 'string' ? { title: given } : given;
    const modified = wholeSecond(
      literal.modified ?? (literal.age === undefined ? at : this.#now() - literal.age),
    );
    const created = wholeSecond(literal.created ?? modified);
    return this.#keep(parent.pages, {
      type: 'page',
      id: this.#ids.inside(parent.id),
      parent,
      linkGuid: this.#ids.guid(),
      level: literal.level ?? 0,
      recognisedWords: literal.recognisedWords,
      created,
      modified,
      ...this.contents.create(literal, parent, created),
    });
  }
}
