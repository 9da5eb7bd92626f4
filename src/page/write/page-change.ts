import type { Box } from '../../core/box.ts';
import { oneLine } from '../paragraph.ts';
import { parsePage } from '../parse.ts';
import { prepareAppend, type AppendPlan } from './append.ts';
import type { Body } from './body.ts';
import { prepareEdits, type Edit, type EditPlan } from './edit.ts';
import type { Outcome, WritePlan } from './outcome.ts';
import { planTodo, type TodoChange, type TodoPlan } from './todo.ts';

/** A change to a page that exists. It and its plan are plain data, so that both can cross to another thread. */
export type PageChange =
  | { kind: 'append'; body: Body }
  | { kind: 'edit'; edits: Edit[] }
  | { kind: 'todo'; change: TodoChange }
  | { kind: 'title'; title: string };

interface Plans {
  append: AppendPlan;
  edit: EditPlan;
  todo: TodoPlan;
  title: WritePlan;
}

export type PlanFor<Given extends PageChange> = Omit<Plans[Given['kind']], 'outcome'>;

type Planner = (html: string, ink: Box[]) => WritePlan | Promise<WritePlan>;

/** Refuses a revision that could be made to no page. */
export async function checkRevision(revision: PageChange): Promise<void> {
  await plannerOf(revision);
}

export async function planRevision(
  revision: PageChange,
  html: string,
  ink: Box[],
): Promise<PlanFor<PageChange>> {
  const { outcome: _, ...plan } = await (await plannerOf(revision))(html, ink);
  return plan;
}

/** Whether `after` shows the revision that was planned from `before`. */
export async function judgeRevision(revision: PageChange, before: string, after: string): Promise<Outcome> {
  return (await (await plannerOf(revision))(before, [])).outcome(after);
}

async function plannerOf(revision: PageChange): Promise<Planner> {
  if (revision.kind === 'append') return prepareAppend(revision.body);
  if (revision.kind === 'edit') return prepareEdits(revision.edits);
  if (revision.kind === 'todo') return (html) => planTodo(html, revision.change);
  const title = oneLine(revision.title);
  return () => ({
    // Graph stores a title's content literally.
    commands: [{ target: 'title', action: 'replace', content: title }],
    outcome: (html) => (parsePage(html).title === title ? 'landed' : 'absent'),
  });
}
