export { REVIEWER_RULE } from './objection';
export { REVIEWER_OPENING, reviewerPrompt } from './prompt';
export { readOpinion } from './readOpinion';
export type { Opinion, Reviewer, ReviewerPrompt, ReviewFigures, Tokens } from './types';
