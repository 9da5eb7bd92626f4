// How the instances that share a store divide the five requests that OneNote serves at once. A slot is the right
// to have one request open. Connections are open in real time, so slots are timed by the system's clock.
import { isWaiting, SECOND, systemClock } from '../../core/clock.ts';

const SLOTS_IN_ALL = 5;
/** One fewer, so that a second instance need not wait. */
export const SLOTS_PER_INSTANCE = 4;

/** How long a claim lasts, and so how long a killed instance keeps its slots. */
const CLAIM_LIFE = 10 * SECOND;
const RENEW_AFTER = 3 * SECOND;

/** What an instance has told the others, in the store. */
export interface SlotClaim {
  slots: number;
  slotsWanted: number;
  slotsUntil: number;
  /** When it was left without a slot. It keeps this place in line until it has sent a request. */
  waitingSince: number | null;
}

type Claimant = Pick<SlotClaim, 'slotsWanted' | 'waitingSince'> & { owner: string };

const isYoungerThan = (age: number, { slotsUntil }: SlotClaim): boolean =>
  isWaiting(slotsUntil - CLAIM_LIFE + age, age, systemClock.now());

export const isLive = (claim: SlotClaim): boolean => isYoungerThan(CLAIM_LIFE, claim);

/** While the store does not answer, a claim that ran out a moment ago may have been renewed unseen. */
export const mayBeLive = (claim: SlotClaim): boolean => isYoungerThan(4 * CLAIM_LIFE, claim);

export const needsRenewal = (claim: SlotClaim): boolean => !isYoungerThan(RENEW_AFTER, claim);

/** Whether a request that starts now leaves time to renew the claim. */
export const isSafeToUse = (claim: SlotClaim): boolean => isYoungerThan(2 * RENEW_AFTER, claim);

export function claimSlots(slots: number, slotsWanted: number, previous: SlotClaim | undefined): SlotClaim {
  const now = systemClock.now();
  const isLeftOut = slots === 0 && slotsWanted > 0;
  return {
    slots,
    slotsWanted,
    slotsUntil: slotsWanted > 0 ? now + CLAIM_LIFE : 0,
    waitingSince: previous?.waitingSince ?? (isLeftOut ? now : null),
  };
}

/** The most slots that `self` may hold: its fair share, as far as the `others` have left that free. */
export function slotsAllowed(self: Omit<Claimant, 'slotsWanted'>, others: (SlotClaim & Claimant)[]): number {
  const live = others.filter(isLive);
  const free = SLOTS_IN_ALL - live.reduce((sum, { slots }) => sum + slots, 0);
  const share = allocateSlots([{ ...self, slotsWanted: SLOTS_PER_INSTANCE }, ...live]).filter(
    ({ owner }) => owner === self.owner,
  );
  return Math.max(0, Math.min(free, share.length));
}

/** Who gets each slot, when they are dealt out one a round. The longest wait comes first, so nobody starves. */
function allocateSlots(claimants: Claimant[]): Claimant[] {
  const waited = ({ waitingSince }: Claimant): number => waitingSince ?? Number.MAX_SAFE_INTEGER;
  const inOrder = claimants.toSorted((a, b) => waited(a) - waited(b) || (a.owner < b.owner ? -1 : 1));
  const rounds = Array.from({ length: SLOTS_PER_INSTANCE }, (_, round) =>
    inOrder.filter(({ slotsWanted }) => slotsWanted > round),
  );
  return rounds.flat().slice(0, SLOTS_IN_ALL);
}
