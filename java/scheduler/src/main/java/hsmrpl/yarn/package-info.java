/**
 * Translates between YARN and the kernel. It holds no policy: {@link hsmrpl.yarn.Mirror} reports
 * what changed in Hadoop, and {@link hsmrpl.yarn.Offers} carries out what the kernel decided.
 *
 * <p>Two of Hadoop's locks guard everything here. The <em>scheduler lock</em> is the scheduler's
 * write lock, and an <em>app lock</em> is an attempt's. The first is never taken while holding the
 * second. Unless a method says otherwise, it needs the scheduler lock.
 */
package hsmrpl.yarn;
