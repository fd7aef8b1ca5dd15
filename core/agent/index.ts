// What code outside core/ may use.
export { agentAnswer } from './agentAnswer';
export { attachedHost } from './attachedHost';
export { isHeldBack, trackTools } from './toolList';
