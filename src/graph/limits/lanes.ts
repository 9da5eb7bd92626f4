/**
 * Who a request is for, most urgent first: a write or the reading of one page; any other call that someone is
 * waiting for; a sync or refresh.
 */
export const LANES = ['priority', 'ordinary', 'background'] as const;
export type Lane = (typeof LANES)[number];

export const BACKGROUND_SHARE = 3 / 4;
const SHARES: Record<Lane, number> = { priority: 1, ordinary: 9 / 10, background: BACKGROUND_SHARE };

/** A lane stops once a window of `limit` requests holds this many, whoever sent them. */
export const shareOf = (limit: number, lane: Lane): number => Math.max(1, Math.floor(limit * SHARES[lane]));
