import { Failure } from '../../core/failure.ts';
import { todoOf, type Todo } from '../digest.ts';
import { blocksOf, paragraphsOf } from '../model.ts';
import { parsePage } from '../parse.ts';
import { doneState, tagsOn } from '../tags.ts';
import { Changes } from './changes.ts';
import { itemLedBy, lineage } from './elements.ts';
import { chooseMatch, endsBlock, findAll, oncePerBlock, startsBlock } from './find.ts';
import { loadMarkdown } from './markdown-input.ts';
import type { WritePlan } from './outcome.ts';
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
  const { paragraph } = chooseMatch(whole.length > 0 ? whole : partial, {
    wanted: text,
    subject: 'The to-do',
    occurrence,
    among,
  });

  const changes = new Changes(page);
  if (doneState(paragraph.tags) !== done) {
    // The tag is on the paragraph, on a span or picture in it, or on the item or cell around it.
    const holder = changes.holderOf(paragraph);
    const inside = paragraph.leaves.flatMap((leaf) =>
      lineage(leaf).filter((node) => lineage(node).includes(holder)),
    );
    for (const carrier of new Set([...inside, itemLedBy(holder) ?? paragraph.container])) {
      const tags = tagsOn(carrier);
      if (doneState(tags) === null) continue;
      changes.rewrite(carrier);
      carrier.attribs['data-tag'] = tags
        .map((tag) => (done && tag.done !== null ? `${tag.name}:completed` : tag.name))
        .join(',');
    }
  }
  return { ...changes.plan(), todo: { ...todoOf(paragraph)!, done } };
}
