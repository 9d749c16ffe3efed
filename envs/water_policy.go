package envs

import "math"

// planningHorizon is the maximum number of steps for which the Water world's scripted policy simulates a course.
const planningHorizon = 30

// speedCount is the number of values that a component of the agent's velocity can have.
const speedCount = 2*maxAgentSpeed/speedChange + 1

// A course is a simulated agent that accelerates to targetVelocity and keeps it.
type course struct {
	body
	targetVelocity vector
	touchedBalls   ballSet
}

// steerToward returns the action that reduces the larger component of the difference from targetVelocity.
func (b *body) steerToward(targetVelocity vector) int {
	switch difference := targetVelocity.subtract(b.velocity); {
	case difference == vector{}:
		return Coast
	case difference.x >= math.Abs(difference.y):
		return Right
	case -difference.x >= math.Abs(difference.y):
		return Left
	case difference.y > 0:
		return Up
	}
	return Down
}

// A waterPlan is the course that the scripted policy follows.
type waterPlan struct {
	targetVelocity vector
	// completesSubtask is true while following the plan is known to complete a subtask, so that no search is needed.
	completesSubtask bool
}

// OptimalAction does not plan beyond one subtask, so it is only approximately optimal.
func (w *waterWorld) OptimalAction() int {
	if !w.plan.completesSubtask {
		w.plan = w.searchPlan()
	}
	return w.agent.steerToward(w.plan.targetVelocity)
}

// searchPlan simulates a course for each velocity, and selects the one that completes a subtask first.
// If none does, it selects one that avoids failure longest, and ends nearest to a useful ball.
func (w *waterWorld) searchPlan() waterPlan {
	courses := make([]course, 0, speedCount*speedCount)
	for i := range cap(courses) {
		velocity := vector{float64(i%speedCount*speedChange - maxAgentSpeed), float64(i/speedCount*speedChange - maxAgentSpeed)}
		courses = append(courses, course{w.agent, velocity, w.touchedBalls})
	}
	balls := w.balls
	for range planningHorizon {
		balls.move()
		survivors := courses[:0]
		for _, c := range courses {
			c.accelerate(c.steerToward(c.targetVelocity))
			c.move()
			before := c.touchedBalls
			c.touchedBalls = balls.findTouched(c.position)
			if colors := w.detectColors(before, c.touchedBalls); w.completesSubtask(colors) {
				return waterPlan{c.targetVelocity, true}
			} else if w.task.nextStates[w.taskState][colors] != taskFailed {
				survivors = append(survivors, c)
			}
		}
		if len(survivors) == 0 {
			break // no element of courses has been overwritten
		}
		courses = survivors
	}
	return waterPlan{w.findNearestCourse(courses, &balls).targetVelocity, false}
}

func (w *waterWorld) completesSubtask(colors colorSet) bool {
	next := w.task.nextStates[w.taskState][colors]
	return next != w.taskState && next != taskFailed
}

// findNearestCourse returns the course that is nearest to a ball whose colour completes a subtask.
func (w *waterWorld) findNearestCourse(courses []course, balls *waterBalls) (nearest course) {
	minDistance := math.Inf(1)
	for i, ball := range balls {
		if !w.completesSubtask(ballSet(1 << i).colors()) {
			continue
		}
		for _, c := range courses {
			if distance := c.position.squaredDistance(ball.position); distance < minDistance {
				nearest, minDistance = c, distance
			}
		}
	}
	return nearest
}
