package envs

// The dimensions of the Water world.
const (
	boxSide       = 400
	ballRadius    = 15 // also the agent's
	ballDiameter  = 2 * ballRadius
	ballSpeed     = 30
	speedChange   = 30 // of one action
	maxAgentSpeed = 90 // along each axis
	stepDuration  = 0.1

	ballsPerColor = 2
	ballCount     = ballsPerColor * len(waterColors)
)

type vector struct{ x, y float64 }

func (v vector) subtract(other vector) vector { return vector{v.x - other.x, v.y - other.y} }

func (v vector) squaredDistance(other vector) float64 {
	difference := v.subtract(other)
	return difference.x*difference.x + difference.y*difference.y
}

func (v vector) isWithin(distance float64, other vector) bool {
	return v.squaredDistance(other) <= distance*distance
}

// A body is the agent or a ball.
type body struct{ position, velocity vector }

// accelerations holds the change of velocity by action.
var accelerations = [...]vector{Up: {0, speedChange}, Right: {speedChange, 0}, Down: {0, -speedChange}, Left: {-speedChange, 0}, Coast: {}}

func (b *body) accelerate(action int) {
	b.velocity.x = max(-maxAgentSpeed, min(b.velocity.x+accelerations[action].x, maxAgentSpeed))
	b.velocity.y = max(-maxAgentSpeed, min(b.velocity.y+accelerations[action].y, maxAgentSpeed))
}

func (b *body) move() {
	b.position.x, b.velocity.x = moveAlongAxis(b.position.x, b.velocity.x)
	b.position.y, b.velocity.y = moveAlongAxis(b.position.y, b.velocity.y)
}

// moveAlongAxis advances one coordinate by a step. A body that crosses a wall is put against it and reflected.
func moveAlongAxis(position, velocity float64) (nextPosition, nextVelocity float64) {
	switch position += stepDuration * velocity; {
	case position < ballRadius:
		return ballRadius, -velocity
	case position > boxSide-ballRadius:
		return boxSide - ballRadius, -velocity
	}
	return position, velocity
}

// waterBodies are the physical state of the Water world.
type waterBodies struct {
	agent body
	balls waterBalls
}

// waterBalls are ordered by colour.
type waterBalls [ballCount]body

func (balls *waterBalls) move() {
	for i := range balls {
		balls[i].move()
	}
}

// findTouched returns the balls that an agent at position touches.
func (balls *waterBalls) findTouched(position vector) (touched ballSet) {
	for i := range balls {
		if position.isWithin(ballDiameter, balls[i].position) {
			touched |= 1 << i
		}
	}
	return touched
}

// A ballSet has bit i set if it contains ball i.
type ballSet uint16

func (s ballSet) colors() (colors colorSet) {
	for i := 0; s>>i != 0; i++ {
		colors |= colorSet(s>>i&1) << (i / ballsPerColor)
	}
	return colors
}
