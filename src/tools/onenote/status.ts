import { z } from 'zod';
import { defineTool } from '../../mcp/tool.ts';
import type { MainServices } from '../../onenote/open.ts';
import { note, requiredText } from '../shapes.ts';
import { rootOf, team } from './arguments.ts';
import { container, Coverage, text } from './results.ts';

const choice = z.array(requiredText).max(1000).nullable().optional();
const ids = z.array(z.string());

export const configureMirror = defineTool({
  name: 'configure_mirror',
  title: 'Choose the mirrored notebooks',
  description:
    "Chooses which notebooks this server copies for search; OneNote is not changed. A list that you pass replaces the stored one, so include every notebook that should stay. An omitted argument changes nothing. Without arguments it shows the selection. To add a team's notebook, give its link, or its id with siteId or groupId.",
  effect: 'configure',
  input: z.strictObject({
    notebookIds: choice.describe("Ids, links or names to mirror. null: all of the user's own."),
    activeNotebookIds: choice.describe('Those to keep up to date; the rest are copied once. null: all.'),
    ...team,
  }),
  output: z.object({
    notebookIds: ids.nullable(),
    activeNotebookIds: ids.nullable(),
    unknownNotebookIds: ids,
    unknownActiveNotebookIds: ids,
    notebooks: z.array(z.object({ id: z.string(), displayName: z.string(), container, active: z.boolean() })),
    note,
  }),
  run: (input, { selector }: MainServices) => selector.choose(input, rootOf(input)),
});

export const getStatus = defineTool({
  name: 'get_status',
  title: 'Get the status',
  description:
    "Tells whether the Microsoft sign-in works, how many of the hour's OneNote requests are left, how much of the account can be searched, and how long the rest will take.",
  effect: 'read',
  input: z.strictObject({}),
  output: z.object({
    signIn: z.object({
      signedIn: z.boolean().nullable().describe('Null during an outage.'),
      account: text,
      scopes: ids,
      reason: text,
    }),
    requests: z.object({ leftThisHour: z.int(), perHour: z.int(), throttledUntil: text }),
    mirror: z
      .object({
        checkedAt: text,
        backfillComplete: z.boolean(),
        sectionsPending: z.int(),
        pagesPending: z.int(),
        minutesToComplete: z.int().nullable().describe('An estimate, if syncs run without a break.'),
        coverage: Coverage,
      })
      .nullable(),
    note,
  }),
  run: (_, { status }: MainServices) => status.report(),
});
