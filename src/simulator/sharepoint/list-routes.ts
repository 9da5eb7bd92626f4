import { Refusal, type SimulatedReply } from '../exchange.ts';
import { existing, invalid, one, page, type Call } from './call.ts';
import { parseFilter } from './list-filter.ts';
import { columnResource, listResource, rowResource } from './resources.ts';
import type { List, Site } from './tenant.ts';

type Row = List['rows'][number];

const VIEW_THRESHOLD = 5000;

/** A row shows no values unless they are expanded. */
function expandedFields(call: Call, row: Row): object | undefined {
  const expand = call.request.url.searchParams.get('$expand');
  if (expand === null) return undefined;
  if (expand === 'fields') return row;
  const selected = /^fields\(\$select=(\w+(?:,\w+)*)\)$/.exec(expand)?.[1]?.split(',');
  if (!selected) throw invalid('Parsing OData Select and Expand failed.');
  return Object.fromEntries(Object.entries(row).filter(([name]) => selected.includes(name)));
}

function filterOf(call: Call, list: List): (row: Row) => boolean {
  const filter = call.request.url.searchParams.get('$filter');
  if (filter === null) return () => true;
  const { columns, passes } = parseFilter(filter);
  for (const name of columns) {
    const column = list.columns.find((candidate) => candidate.name === name);
    if (!column) throw invalid('A provided field name is not recognized');
    if (column.indexed) continue;
    if (call.request.headers.prefer !== 'HonorNonIndexedQueriesWarningMayFailRandomly') {
      throw invalid(`Field '${name}' cannot be referenced in filter or orderby as it is not indexed.`);
    }
    if (list.rows.length > VIEW_THRESHOLD) {
      throw new Refusal(
        400,
        'notSupported',
        'The request is unprocessable because it uses too many resources',
      );
    }
  }
  return passes;
}

export function listRoute(call: Call, site: Site, list: List, rest: string): SimulatedReply {
  const show = ([index, row]: [number, Row]) => rowResource(site, list, index + 1, expandedFields(call, row));
  const rows = [...list.rows.entries()];

  if (rest === '') {
    const expand = call.request.url.searchParams.get('$expand');
    if (expand !== null && expand !== 'columns') throw invalid('Parsing OData Select and Expand failed.');
    const columns = expand && { columns: list.columns.map(columnResource) };
    return one(call, { ...listResource(site, list), ...columns }, '$expand');
  }
  if (rest === '/columns') return page(call, list.columns, columnResource);
  if (rest === '/items') {
    const passes = filterOf(call, list);
    return page(
      call,
      rows.filter(([, row]) => passes(row)),
      show,
      '$expand',
      '$filter',
    );
  }
  const id = /^\/items\/(\d+)$/.exec(rest)?.[1];
  if (id === undefined) throw invalid(`Unknown segment '${rest}'.`);
  return one(call, show(existing(rows[Number(id) - 1])), '$expand');
}
