import type { Box } from '../../core/box.ts';
import type { Resource } from '../model.ts';
import { oneLine } from '../paragraph.ts';
import { parsePage } from '../parse.ts';
import { prepareAppend, type AppendPlan } from './append.ts';
import type { Body } from './body.ts';
import { prepareEdits, type Edit, type EditPlan } from './edit.ts';
import { pageDocument, type WritePlan } from './plan.ts';
import { planRefill, type RefillPlan } from './restore.ts';
import { planTodo, type TodoChange, type TodoPlan } from './todo.ts';
import { planUndo, type PastEdit, type UndoPlan } from './undo.ts';

/** A change to a page that exists. It is plain data, so that it can cross to another thread. */
export type PageChange =
  /** `shown` is what is known of the pictures and files that the Markdown names as `resource:ID`. */
  | { kind: 'append'; body: Body; shown: Resource[] }
  | { kind: 'edit'; edits: Edit[]; shown: Resource[] }
  | { kind: 'todo'; change: TodoChange }
  | { kind: 'title'; title: string }
  | { kind: 'undo'; edit: PastEdit }
  /** Adds to a restored page what did not fit into the request that created it. */
  | { kind: 'refill'; original: string; sizes: Record<string, number> };

interface Plans {
  append: AppendPlan;
  edit: EditPlan;
  todo: TodoPlan;
  title: WritePlan;
  undo: UndoPlan;
  refill: RefillPlan;
}

export type PlanFor<Given extends PageChange> = Plans[Given['kind']];

/** A page as it was just read from OneNote. */
export interface PageToChange {
  /** With ids. */
  html: string;
  /** The boxes of its strokes, in page pixels. */
  ink: Box[];
  /** Graph will refuse the write if the page changes first. */
  hasETag: boolean;
}

/** Refuses a change that could be made to no page. */
export async function checkChange(change: PageChange): Promise<void> {
  if (change.kind === 'append') await prepareAppend(change.body, change.shown);
  if (change.kind === 'edit') await prepareEdits(change.edits, change.shown);
}

export async function planChange(
  change: PageChange,
  { html, ink, hasETag }: PageToChange,
): Promise<WritePlan> {
  switch (change.kind) {
    case 'append':
      return (await prepareAppend(change.body, change.shown))(html, ink);
    case 'edit':
      return (await prepareEdits(change.edits, change.shown))(html, hasETag);
    case 'todo':
      return planTodo(html, change.change);
    case 'title':
      return planTitle(html, oneLine(change.title));
    case 'undo':
      return planUndo(change.edit, html, hasETag);
    case 'refill':
      return planRefill(change.original, change.sizes, html);
  }
}

function planTitle(html: string, title: string): WritePlan {
  const body = parsePage(html).outlines.flatMap(({ source }) => source);
  return {
    // Graph stores a title's content literally.
    commands: [{ target: 'title', action: 'replace', content: title }],
    planned: pageDocument(title, body),
    copies: [],
    replacedWhole: [],
    notes: [],
  };
}
