import { startMicrosoft } from '../../src/simulator/microsoft.ts';
import { startApp } from '../support/app.ts';
import { TestClock } from '../support/clock.ts';

type Arguments = Record<string, unknown>;

export const SITE_URL = 'https://contoso.sharepoint.com/sites/Footbridge';

export const namesOf = (listing: { items: { name: string }[] }) => listing.items.map((item) => item.name);

/** The server over the sample tenant, signed in with SharePoint's scopes. Tool names go without their prefix. */
export async function startSharePoint(kind: 'work' | 'personal' = 'work') {
  await using starting = new AsyncDisposableStack();
  const clock = new TestClock();
  const microsoft = starting.use(await startMicrosoft({ clock, kind }));
  const app = starting.use(await startApp({ microsoft, clock, scopes: { sharepoint: true } }));
  const made = starting.move();
  const { tenant, behaviour } = microsoft.sharepoint;
  const call = (tool: string, args?: Arguments) => app.call(`sharepoint__${tool}`, args);

  /** Every page of a call, each fetched by its cursor alone. */
  async function pages(tool: string, args: Arguments) {
    const results = [await call(tool, args)];
    while (results.at(-1).nextCursor) results.push(await call(tool, { cursor: results.at(-1).nextCursor }));
    return results;
  }

  const site = () => tenant.sites.find((candidate) => candidate.webUrl === SITE_URL)!;
  return {
    app,
    microsoft,
    tenant,
    behaviour,
    call,
    pages,
    fails: (tool: string, args?: Arguments) => app.fails(`sharepoint__${tool}`, args),
    requests: () => microsoft.requestsTo('sharepoint'),
    get site() {
      return site();
    },
    get library() {
      return site().drives[0]!;
    },
    [Symbol.asyncDispose]: () => made.disposeAsync(),
  };
}
