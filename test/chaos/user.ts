import assert from 'node:assert/strict';
import { handwrite } from '../../src/simulator/handwriting/pen.ts';
import type { Account } from '../../src/simulator/onenote/account.ts';
import type { AccountLiteral } from '../../src/simulator/onenote/literal.ts';
import type { Random } from '../../src/simulator/random.ts';
import type { Trash } from '../../src/user-data/trash.ts';
import type { Answer, Instance } from './instance.ts';

const SECTIONS = ['Work/Inbox', 'Work/Projects/Launch', 'Home/Ideas'];
const ARCHIVE = 'Work/Archive';
const TODOS_A_PAGE = 4;
const ink = handwrite('keep this', { top: 400 });

const todoOf = (title: string, number: number) => `${title}task${number}x`;
const bodyOf = (title: string) =>
  Array.from(
    { length: TODOS_A_PAGE },
    (_, number) => `<p data-tag="to-do">${todoOf(title, number)}</p>`,
  ).join('') + `<p>${title}anchor</p>`;

export const notes: AccountLiteral = {
  ...Object.fromEntries(
    SECTIONS.map((section, index) => [
      section,
      [`Inked${index}`, `Typed${index}`].map((title, number) => ({
        title,
        body: bodyOf(title),
        inkml: number === 0 ? ink : undefined,
      })),
    ]),
  ),
  [ARCHIVE]: [],
};

/** What an answer lets the user believe about a write. */
type Reported = 'done' | 'not done' | 'unsure';

function reportedBy({ kind, text }: Answer): Reported {
  if (kind === 'result') return 'done';
  return kind === 'silence' || /may still take effect|may or may not have gone/.test(text)
    ? 'unsure'
    : 'not done';
}

interface Write {
  /** What it would put in the page's HTML. */
  mark: RegExp;
  /** Whether the mark should be there, by the answers to the write and to its undos. */
  reported: Reported;
  answer: string;
  /** The latest change that is known to have put the mark in or taken it out. Absent while it is being undone. */
  undoable?: { changeId: string; hasMark: boolean };
  wasUndone?: boolean;
}

/** A page as the user knows it. Its title is unique, and survives a move. */
interface Note {
  title: string;
  id: string;
  writes: Write[];
  untouchedTodos: number;
  move?: 'begun' | 'done' | 'both exist';
  deletion?: Reported;
  deletionId?: string;
  isBeingRestored?: boolean;
}

/** Reads and writes at random, remembers what each answer said, and in the end holds the account to that. */
export class User {
  readonly reports: Record<Reported, number> = { done: 0, 'not done': 0, unsure: 0 };
  readonly #random: Random;
  readonly #account: Account;
  readonly #notes: Note[];
  readonly #creations: { title: string; reported: Reported }[] = [];
  #words = 0;

  constructor(random: Random, account: Account) {
    this.#random = random;
    this.#account = account;
    this.#notes = account
      .pages()
      .map(({ title, id }) => ({ title, id, writes: [], untouchedTodos: TODOS_A_PAGE }));
  }

  /** The operations of one round that run at once. Most are about one page, so that they race. */
  operations(count: number): ((instance: Instance) => Promise<Answer>)[] {
    const random = this.#random;
    const present = this.#notes.filter(({ deletion }) => deletion !== 'done');
    const favourite = random.pick(present);
    const deleted = this.#notes.find(({ deletionId, move }) => deletionId && !move);
    return Array.from({ length: count }, () => {
      const note = random.fraction() < 0.6 ? favourite : random.pick(present);
      const kinds: [weight: number, operation: (instance: Instance) => Promise<Answer>][] = [
        [6, (at) => this.#add(at, note, 'append')],
        [4, (at) => this.#add(at, note, 'insert')],
        [note.untouchedTodos > 0 ? 3 : 0, (at) => this.#tick(at, note)],
        [3, (at) => this.#create(at)],
        [note.move === 'begun' ? 6 : note.move || note.deletion ? 0 : 3, (at) => this.#move(at, note)],
        [present.length > 4 && !note.move && !note.deletion ? 2 : 0, (at) => this.#delete(at, note)],
        [note.move || note.deletion ? 0 : 2, (at) => this.#moveMany(at, [note, random.pick(present)])],
        [note.writes.some(({ undoable }) => undoable) ? 6 : 0, (at) => this.#undo(at, note)],
        [deleted ? 3 : 0, (at) => this.#restore(at, deleted!)],
        [1, (at) => at.ask('list_changes', {})],
        [2, (at) => at.ask('get_page_content', { pageId: note.id })],
        [2, (at) => at.ask('search_pages', { query: `${note.title}anchor` })],
        [1, (at) => at.ask('list_todos', {})],
        [1, (at) => at.ask('list_pages', { sectionId: random.pick(SECTIONS) })],
        [2, (at) => at.post('/sync')],
        [1, (at) => at.post(random.pick(['/sync/sweep/full', '/keepalive']))],
      ];
      return random.pick(
        kinds.flatMap(([weight, operation]) => Array.from({ length: weight }, () => operation)),
      );
    });
  }

  /** Calling a move or a restore again is what its answers advise. */
  async finishWhatWasBegun(instance: Instance, wait: () => void) {
    for (const note of this.#notes) {
      for (let tries = 1; note.isBeingRestored; tries++) {
        const { text } = await this.#restore(instance, note);
        assert.ok(tries < 4, `The restore of ${note.title} cannot be finished: ${text}`);
        wait();
      }
      for (let tries = 1; note.move === 'begun' && !note.deletion; tries++) {
        const { text } = await this.#move(instance, note);
        assert.ok(tries < 4, `The move of ${note.title} cannot be finished: ${text}`);
        wait();
      }
    }
  }

  async assertNothingLostOrDoubled(trash: Trash) {
    for (const { title, reported } of this.#creations) {
      if (reported !== 'done') assertCount(this.#pagesTitled(title).length, reported, `The page ${title}`);
    }
    const entries = await trash.list();
    for (const { title, writes, move, deletion } of this.#notes) {
      const pages = this.#pagesTitled(title);
      if (move === 'both exist') assert.ok(pages.length <= 2, `${title} has been copied twice.`);
      else if (!deletion) assert.equal(pages.length, 1, `${title} should exist once.`);
      else if (!move) assertCount(1 - pages.length, deletion, `The deletion of ${title}`);
      if (move === 'done' && !deletion) assert.equal(pages[0]!.parent, this.#account.section(ARCHIVE));
      for (const page of pages) assert.equal(page.inkml ?? null, title.startsWith('Inked') ? ink : null);

      const trashed = entries.filter((entry) => pages.length === 0 && entry.title === title);
      const versions = [
        ...pages.map((page) => page.html()),
        ...(await Promise.all(trashed.map(async ({ id }) => (await trash.open(id)).html))),
      ];
      assert.ok(versions.length > 0, `${title} is neither in OneNote nor in the trash.`);
      for (const { mark, reported, answer, wasUndone } of writes) {
        const most = Math.max(...versions.map((html) => html.match(mark)?.length ?? 0));
        // A copy or a trash entry that was made before an undo still has the mark.
        assertCount(
          most,
          wasUndone && versions.length > 1 ? 'unsure' : reported,
          `${mark.source} in ${title} (${answer})`,
        );
      }
    }
  }

  /** Every word that a write has brought into the account, with the pages that hold it. */
  *wordsWritten() {
    for (let number = 1; number <= this.#words; number++) {
      const word = wordOf(number);
      const holders = this.#account.pages().filter((page) => page.html().includes(word));
      if (holders.length > 0) yield { word, pageIds: holders.map(({ id }) => id) };
    }
  }

  #pagesTitled(title: string) {
    return this.#account.pages().filter((page) => page.title === title);
  }

  #record(answer: Answer) {
    const reported = reportedBy(answer);
    this.reports[reported]++;
    return reported;
  }

  async #write(at: Instance, note: Note, mark: string, tool: string, args: Record<string, unknown>) {
    const answer = await at.ask(tool, { pageId: note.id, ...args });
    note.writes.push({
      mark: new RegExp(mark, 'g'),
      reported: this.#record(answer),
      answer: `${tool}: ${answer.text}`,
      undoable: changeIdIn(answer) && { changeId: changeIdIn(answer), hasMark: true },
    });
    return answer;
  }

  /** Undoes a write, or its undo. After an unclear answer, the same undo may be asked for again. */
  async #undo(at: Instance, note: Note) {
    const write = note.writes.findLast(({ undoable }) => undoable);
    if (!write?.undoable) return at.ask('get_status', {});
    const { changeId, hasMark } = write.undoable;
    Object.assign(write, { undoable: undefined, wasUndone: true });
    const answer = await at.ask('undo_change', { changeId });
    const reported = this.#record(answer);
    write.answer += ` undo_change: ${answer.text}`;
    if (reported === 'done') write.reported = hasMark ? 'not done' : 'done';
    else if (reported === 'unsure') write.reported = 'unsure';
    write.undoable =
      reported === 'done'
        ? changeIdIn(answer) && { changeId: changeIdIn(answer), hasMark: !hasMark }
        : { changeId, hasMark };
    return answer;
  }

  async #restore(at: Instance, note: Note) {
    const changeId = note.deletionId;
    if (!changeId) return at.ask('get_status', {});
    note.isBeingRestored = true;
    const answer = await at.ask('undo_change', { changeId });
    if (this.#record(answer) === 'done' && note.deletionId === changeId)
      Object.assign(note, {
        id: JSON.parse(answer.text).id,
        deletion: undefined,
        deletionId: undefined,
        isBeingRestored: false,
      });
    return answer;
  }

  async #moveMany(at: Instance, picked: Note[]) {
    const batch = [...new Set(picked)].filter(({ move, deletion }) => !move && !deletion);
    if (batch.length === 0) return at.ask('get_status', {});
    for (const note of batch) note.move = 'begun';
    const moves = batch.map(({ id }) => ({ pageId: id, sectionId: ARCHIVE }));
    const answer = await at.ask('move_pages', { moves });
    for (const { pageId, newPageId, error } of answer.kind === 'result'
      ? JSON.parse(answer.text).items
      : []) {
      const note = batch[moves.findIndex((move) => move.pageId === pageId)]!;
      if (newPageId) Object.assign(note, { move: 'done', id: newPageId });
      else if (/Both pages exist/.test(error)) note.move = 'both exist';
    }
    return answer;
  }

  #add(at: Instance, note: Note, how: 'append' | 'insert') {
    const markdown = wordOf(++this.#words);
    const edits = [{ action: 'insert_after', find: `${note.title}anchor`, markdown }];
    return how === 'append'
      ? this.#write(at, note, markdown, 'append_to_page', { markdown })
      : this.#write(at, note, markdown, 'edit_page', { edits });
  }

  #tick(at: Instance, note: Note) {
    const text = todoOf(note.title, --note.untouchedTodos);
    return this.#write(at, note, `to-do:completed[^>]*>${text}`, 'set_todo', { text, done: true });
  }

  async #create(at: Instance) {
    const title = wordOf(++this.#words);
    const sectionId = this.#random.pick(SECTIONS);
    const answer = await at.ask('create_page', { sectionId, title, markdown: `${title}anchor` });
    const reported = this.#record(answer);
    this.#creations.push({ title, reported });
    if (reported === 'done')
      this.#notes.push({ title, id: JSON.parse(answer.text).id, writes: [], untouchedTodos: 0 });
    return answer;
  }

  async #move(at: Instance, note: Note) {
    note.move ??= 'begun';
    const answer = await at.ask('move_page', { pageId: note.id, sectionId: ARCHIVE });
    this.#record(answer);
    if (answer.kind === 'result') Object.assign(note, { move: 'done', id: JSON.parse(answer.text).id });
    else if (/Both pages exist/.test(answer.text)) note.move = 'both exist';
    return answer;
  }

  async #delete(at: Instance, note: Note) {
    if (note.deletion) return at.ask('get_status', {});
    note.deletion = 'unsure';
    const answer = await at.ask('delete_page', { pageId: note.id, expectedTitle: note.title });
    const reported = this.#record(answer);
    note.deletion = reported === 'not done' ? undefined : reported;
    note.deletionId = changeIdIn(answer);
    return answer;
  }
}

const changeIdIn = ({ kind, text }: Answer) =>
  kind === 'result' ? (JSON.parse(text).changeId ?? undefined) : undefined;
const wordOf = (number: number) => `word${number}x`;

function assertCount(count: number, reported: Reported, subject: string) {
  const allowed = { done: [1], 'not done': [0], unsure: [0, 1] }[reported];
  assert.ok(allowed.includes(count), `${subject} was told as "${reported}", and happened ${count} times.`);
}
