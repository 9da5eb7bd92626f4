import { DAY, HOUR, SECOND } from '../core/clock.ts';
import { phrase, prose, topic, uniqueWord } from './generated/prose.ts';
import { sectionPaths, sectionSizes } from './generated/shape.ts';
import { handwrite } from './handwriting/pen.ts';
import type { AccountLiteral, PageLiteral } from './onenote/literal.ts';
import { Random } from './random.ts';

/** What is true of one generated page. */
interface GeneratedPage {
  /** For `microsoft.account.page(path)`. */
  path: string;
  sectionPath: string;
  title: string;
  modified: number;
  /** In this page's body, and nowhere else in the account. */
  word: string;
  todos: { text: string; done: boolean }[];
  /** What its handwriting says, if it has any. */
  handwriting: string | null;
}

export interface GeneratedAccount {
  /** For `startMicrosoft({ account })`. It is plain data, so any number of simulators can start from it. */
  account: AccountLiteral;
  pages: GeneratedPage[];
}

/** The measures of a real account. Everything grows in step with `pages`. */
const REAL = {
  pages: 4800,
  notebooks: 55,
  sections: 568,
  recentPages: 48,
  openTodos: 272,
  doneTodos: 190,
  inked: 120,
};
const RECENT = 14 * DAY;
const HISTORY = 7 * 365 * DAY;

/** A large account: by default 55 notebooks, 568 sections and 4,800 pages with 272 open to-dos, 48 changed in the last 14 days. */
export function generateAccount({
  seed = 1,
  pages: pageCount = REAL.pages,
  now = Date.now(),
} = {}): GeneratedAccount {
  const random = new Random(seed);
  const scaled = (count: number) => Math.ceil((count * pageCount) / REAL.pages);
  const paths = sectionPaths(random, scaled(REAL.notebooks), scaled(REAL.sections));
  const sizes = sectionSizes(random, paths.length, pageCount);
  const ago = (age: number) => Math.floor((now - age) / SECOND) * SECOND;

  const sections = paths.map((sectionPath, index) => {
    // A section is in use for a while and then left, so its pages are of similar ages.
    const lastUse = RECENT + DAY + HISTORY * random.fraction() ** 1.5;
    return Array.from({ length: sizes[index] ?? 0 }, (_, position): GeneratedPage => {
      const title = `${topic(random)} ${position + 1}`;
      const modified = ago(lastUse + random.fraction() * 400 * DAY);
      return {
        path: `${sectionPath}/${title}`,
        sectionPath,
        title,
        modified,
        word: '',
        todos: [],
        handwriting: null,
      };
    });
  });
  const pages = sections.flat();
  for (const [index, page] of pages.entries()) page.word = uniqueWord(index);

  const inUse = random.shuffled(sections).flatMap((section) => section.slice(-6));
  for (const page of inUse.slice(0, scaled(REAL.recentPages))) {
    page.modified = ago(HOUR + random.fraction() * (RECENT - DAY));
  }
  const withTodos = random.shuffled(pages).slice(0, scaled(REAL.openTodos / 2));
  for (let made = 0; made < scaled(REAL.openTodos) + scaled(REAL.doneTodos); made++) {
    const text = `${topic(random)}: ${phrase(random, 5).toLowerCase()}`;
    random.pick(withTodos).todos.push({ text, done: made >= scaled(REAL.openTodos) });
  }
  for (const page of random.shuffled(pages).slice(0, scaled(REAL.inked))) page.handwriting = topic(random);

  const literals = sections.map((section) =>
    section.map((page) => literalOf(page, random.between(0, 2 ** 31))),
  );
  return { account: Object.fromEntries(paths.map((path, index) => [path, literals[index] ?? []])), pages };
}

function literalOf({ title, modified, word, todos, handwriting }: GeneratedPage, seed: number): PageLiteral {
  const body = () => {
    const random = new Random(seed);
    const blocks = prose(random);
    blocks.splice(random.between(0, blocks.length), 0, `<p>${phrase(random, 4)} ${word}.</p>`);
    const boxes = todos.map(({ text, done }) => `<p data-tag="to-do${done ? ':completed' : ''}">${text}</p>`);
    return [...blocks, ...boxes].join('');
  };
  const inkml = handwriting === null ? undefined : handwrite(handwriting, { left: 720, seed });
  return {
    title,
    modified,
    created: modified - (seed % 30) * DAY,
    body,
    inkml,
    recognisedWords: handwriting ?? undefined,
  };
}
