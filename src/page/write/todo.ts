import { Failure } from '../../core/failure.ts';
import { todoOf, type Todo } from '../digest.ts';
import { blocksOf, paragraphsOf } from '../model.ts';
import { parsePage } from '../parse.ts';
import { doneState } from '../tags.ts';
import { Changes } from './changes.ts';
import { chooseMatch, endsBlock, findAll, oncePerBlock, startsBlock } from './find.ts';
import { loadMarkdown } from './markdown-input.ts';
import { Media } from './media.ts';
import type { WritePlan } from './plan.ts';
import { spellingsOf } from './words.ts';

export interface TodoChange {
  /** The to-do's whole text, or a part that no other to-do has. */
  text: string;
  done: boolean;
  /** Chooses among several matches, from 1 in reading order. */
  occurrence?: number;
}

export interface TodoPlan extends WritePlan {
  /** As it will be afterwards. */
  todo: Todo;
  /** With an `occurrence`, how many matches it chose from. */
  matchCounts: number[];
}

/** Plans ticking or clearing a to-do, from the page's HTML, freshly read with ids. */
export async function planTodo(html: string, { text, done, occurrence }: TodoChange): Promise<TodoPlan> {
  const page = parsePage(html);
  const paragraphs = paragraphsOf(blocksOf(page));
  const among = paragraphs.filter(({ tags }) => doneState(tags) !== null);
  const spellings = spellingsOf(text, await loadMarkdown());
  const partial = oncePerBlock(findAll(among, spellings));
  if (partial.length === 0 && findAll(paragraphs, spellings).length > 0) {
    throw new Failure(
      'not_found',
      'That text is on the page, but has no check box, so nothing was changed.',
      "list_todos shows the page's to-dos, and edit_page can add one.",
    );
  }
  const whole = partial.filter((match) => startsBlock(match) && endsBlock(match));
  const matches = whole.length > 0 ? whole : partial;
  const { paragraph } = chooseMatch(matches, {
    wanted: text,
    subject: 'The to-do',
    occurrence,
    among,
  });

  const changes = new Changes(page, new Media());
  if (doneState(paragraph.tags) !== done)
    changes.retag(
      paragraph,
      paragraph.tags.map((tag) => (tag.done === null ? tag : { ...tag, done })),
    );
  return {
    ...changes.plan(),
    todo: { ...todoOf(paragraph)!, done },
    matchCounts: occurrence === undefined ? [] : [matches.length],
  };
}
